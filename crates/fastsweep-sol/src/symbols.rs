//! What each name refers to: the declarations of the three files, their imports and their inheritance.

use rustc_hash::FxHashMap;
use solang_parser::pt::{self, ContractPart, SourceUnitPart, VariableAttribute, Visibility};

use crate::diagnostic::Result;
use crate::rules::{foreign_import, imported_base_file};
use crate::{Diagnostic, FileId, Source, ast};

const MAX_CONTRACTS: usize = 200;

/// Where a piece of code stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Scope {
    pub file: FileId,
    pub contract: Option<usize>,
}

/// A declaration, by its index in the matching list of [`Symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Decl {
    File(FileId),
    Contract(usize),
    Struct(usize),
    Enum(usize),
    Wrapper(usize),
    Function(usize),
    Variable(usize),
    Event(usize),
    Error(usize),
}

pub(crate) struct Declared<'a, T> {
    pub def: &'a T,
    pub scope: Scope,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum VariableKind {
    Constant,
    Immutable,
    Storage,
}

impl Declared<'_, pt::VariableDefinition> {
    pub fn kind(&self) -> VariableKind {
        let kinds = self.def.attrs.iter().find_map(|attribute| match attribute {
            VariableAttribute::Constant(_) => Some(VariableKind::Constant),
            VariableAttribute::Immutable(_) => Some(VariableKind::Immutable),
            _ => None,
        });
        kinds.unwrap_or(VariableKind::Storage)
    }
}

type Names<'a> = FxHashMap<&'a str, Vec<Decl>>;

pub(crate) struct Contract<'a> {
    pub def: &'a pt::ContractDefinition,
    pub scope: Scope,
    /// Itself first, then its bases from the most derived on.
    pub linearization: Vec<usize>,
    pub constructor: Option<usize>,
    names: Names<'a>,
}

#[derive(Default)]
pub(crate) struct Symbols<'a> {
    texts: [&'a str; 3],
    file_names: [Names<'a>; 3],
    pub contracts: Vec<Contract<'a>>,
    pub structs: Vec<Declared<'a, pt::StructDefinition>>,
    pub enums: Vec<Declared<'a, pt::EnumDefinition>>,
    pub wrappers: Vec<Declared<'a, pt::TypeDefinition>>,
    pub functions: Vec<Declared<'a, pt::FunctionDefinition>>,
    pub variables: Vec<Declared<'a, pt::VariableDefinition>>,
    pub events: Vec<Declared<'a, pt::EventDefinition>>,
    pub errors: Vec<Declared<'a, pt::ErrorDefinition>>,
    pub usings: Vec<Declared<'a, pt::Using>>,
    /// The contract named `Strategy`.
    pub strategy: usize,
}

fn add<'a, T>(list: &mut Vec<Declared<'a, T>>, def: &'a T, scope: Scope) -> usize {
    list.push(Declared { def, scope });
    list.len() - 1
}

/// Files and contracts hold the same kinds of declaration, under two enums with the same variant names.
macro_rules! declare_part {
    ($symbols:ident, $kind:ident, $part:expr, $scope:expr) => {
        match $part {
            $kind::StructDefinition(def) => {
                Some((def.name.as_ref(), Decl::Struct(add(&mut $symbols.structs, def, $scope))))
            }
            $kind::EnumDefinition(def) => Some((def.name.as_ref(), Decl::Enum(add(&mut $symbols.enums, def, $scope)))),
            $kind::TypeDefinition(def) => {
                Some((Some(&def.name), Decl::Wrapper(add(&mut $symbols.wrappers, def, $scope))))
            }
            $kind::EventDefinition(def) => {
                Some((def.name.as_ref(), Decl::Event(add(&mut $symbols.events, def, $scope))))
            }
            $kind::ErrorDefinition(def) => {
                Some((def.name.as_ref(), Decl::Error(add(&mut $symbols.errors, def, $scope))))
            }
            $kind::FunctionDefinition(def) => {
                Some((def.name.as_ref(), Decl::Function(add(&mut $symbols.functions, def, $scope))))
            }
            $kind::VariableDefinition(def) => {
                Some((def.name.as_ref(), Decl::Variable(add(&mut $symbols.variables, def, $scope))))
            }
            $kind::Using(def) => {
                add(&mut $symbols.usings, def, $scope);
                None
            }
            _ => None,
        }
    };
}

impl<'a> Symbols<'a> {
    pub fn new(source: &'a Source, unit: &'a pt::SourceUnit) -> std::result::Result<Self, Vec<Diagnostic>> {
        Self::declare(source, source.base_files().units()?, unit).map_err(|error| vec![error])
    }

    fn declare(source: &'a Source, base_units: &'a [pt::SourceUnit; 2], unit: &'a pt::SourceUnit) -> Result<Self> {
        let mut symbols = Self { texts: FileId::ALL.map(|file| source.file(file).1), ..Self::default() };
        symbols.declare_file(FileId::Interface, &base_units[FileId::Interface as usize])?;
        symbols.declare_file(FileId::Base, &base_units[FileId::Base as usize])?;
        symbols.declare_file(FileId::Strategy, unit)?;
        match symbols.lookup(Scope { file: FileId::Strategy, contract: None }, "Strategy")[..] {
            [Decl::Contract(strategy)] => symbols.strategy = strategy,
            _ => return Err(Diagnostic::of_file("there is no `contract Strategy is AMMStrategyBase`")),
        }
        Ok(symbols)
    }

    pub fn text(&self, file: FileId) -> &'a str {
        self.texts[file as usize]
    }

    pub fn strategy(&self) -> &Contract<'a> {
        &self.contracts[self.strategy]
    }

    /// The declarations that a bare name refers to: several if it is overloaded, the most derived first.
    pub fn lookup(&self, scope: Scope, name: &str) -> Vec<Decl> {
        match self.member(scope, name) {
            found if found.is_empty() => self.member(Scope { contract: None, ..scope }, name),
            found => found,
        }
    }

    /// The declarations that `Scope.name` refers to.
    pub fn member(&self, scope: Scope, name: &str) -> Vec<Decl> {
        let Some(contract) = scope.contract else {
            return self.file_names[scope.file as usize].get(name).cloned().unwrap_or_default();
        };
        let inherited = self.contracts[contract].linearization.iter().flat_map(|&owner| {
            self.own_members(owner, name).iter().filter(move |&&decl| owner == contract || !self.is_private(decl))
        });
        inherited.copied().collect()
    }

    pub fn own_members(&self, contract: usize, name: &str) -> &[Decl] {
        self.contracts[contract].names.get(name).map_or(&[], Vec::as_slice)
    }

    /// Resolves `A.B.c`.
    pub fn path(&self, scope: Scope, path: &pt::IdentifierPath) -> Result<Vec<Decl>> {
        let mut found: Option<Vec<Decl>> = None;
        for part in &path.identifiers {
            let decls = match found.as_deref() {
                None => self.lookup(scope, &part.name),
                Some(&[decl]) => self.namespace(decl).map(|inner| self.member(inner, &part.name)).unwrap_or_default(),
                Some(_) => Vec::new(),
            };
            if decls.is_empty() {
                return Err(self.undeclared(scope, part, []));
            }
            found = Some(decls);
        }
        Ok(found.unwrap_or_default())
    }

    pub fn namespace(&self, decl: Decl) -> Option<Scope> {
        match decl {
            Decl::File(file) => Some(Scope { file, contract: None }),
            Decl::Contract(contract) => Some(self.contracts[contract].scope),
            _ => None,
        }
    }

    pub fn undeclared<'n>(
        &'n self,
        scope: Scope,
        name: &pt::Identifier,
        locals: impl IntoIterator<Item = &'n str>,
    ) -> Diagnostic {
        let owners = scope.contract.iter().flat_map(|&contract| &self.contracts[contract].linearization);
        let tables = owners.map(|&owner| &self.contracts[owner].names).chain([&self.file_names[scope.file as usize]]);
        let known = tables.flat_map(|names| names.keys().copied()).chain(locals);
        Diagnostic::at(name.loc, format!("`{}` is not declared", name.name)).suggest(&name.name, known)
    }

    pub fn is_library(&self, contract: usize) -> bool {
        matches!(self.contracts[contract].def.ty, pt::ContractTy::Library(_))
    }

    pub fn is_private(&self, decl: Decl) -> bool {
        match decl {
            Decl::Function(id) => matches!(ast::visibility(self.functions[id].def), Some(Visibility::Private(_))),
            Decl::Variable(id) => {
                let mut attributes = self.variables[id].def.attrs.iter();
                attributes.any(|attribute| matches!(attribute, VariableAttribute::Visibility(Visibility::Private(_))))
            }
            _ => false,
        }
    }

    fn declare_file(&mut self, file: FileId, unit: &'a pt::SourceUnit) -> Result<()> {
        let scope = Scope { file, contract: None };
        let first_contract = self.contracts.len();
        for part in &unit.0 {
            let declared = match part {
                SourceUnitPart::ImportDirective(import) => self.import(scope, import).map(|()| None)?,
                SourceUnitPart::ContractDefinition(def) => Some((def.name.as_ref(), self.declare_contract(file, def)?)),
                part => declare_part!(self, SourceUnitPart, part, scope),
            };
            if let Some((Some(name), decl)) = declared {
                self.name(scope, &name.name, name.loc, decl)?;
            }
        }
        (first_contract..self.contracts.len()).try_for_each(|contract| self.linearize(contract))
    }

    fn declare_contract(&mut self, file: FileId, def: &'a pt::ContractDefinition) -> Result<Decl> {
        let id = self.contracts.len();
        if id == MAX_CONTRACTS {
            return Err(Diagnostic::at(def.loc, format!("the file has more than {MAX_CONTRACTS} contracts")));
        }
        let scope = Scope { file, contract: Some(id) };
        self.contracts.push(Contract { def, scope, linearization: vec![], constructor: None, names: Names::default() });
        for part in &def.parts {
            match declare_part!(self, ContractPart, part, scope) {
                Some((Some(name), decl)) => self.name(scope, &name.name, name.loc, decl)?,
                Some((None, Decl::Function(f))) if self.functions[f].def.ty == pt::FunctionTy::Constructor => {
                    self.contracts[id].constructor = Some(f);
                }
                _ => {}
            }
        }
        Ok(Decl::Contract(id))
    }

    fn name(&mut self, scope: Scope, name: &'a str, loc: pt::Loc, decl: Decl) -> Result<()> {
        let names = match scope.contract {
            Some(contract) => &mut self.contracts[contract].names,
            None => &mut self.file_names[scope.file as usize],
        };
        let decls = names.entry(name).or_default();
        match (decls.first(), decl) {
            (Some(&first), _) if first == decl => {}
            (None, _) | (Some(Decl::Function(_)), Decl::Function(_)) | (Some(Decl::Event(_)), Decl::Event(_)) => {
                decls.push(decl);
            }
            _ => return Err(Diagnostic::at(loc, format!("`{name}` is declared twice")).help("rename one of them")),
        }
        Ok(())
    }

    fn import(&mut self, scope: Scope, import: &'a pt::Import) -> Result<()> {
        let (pt::Import::Plain(_, loc) | pt::Import::GlobalSymbol(_, _, loc) | pt::Import::Rename(_, _, loc)) = *import;
        let path = import.literal().map_or("", |literal| &literal.string);
        let file = FileId::ALL[imported_base_file(path).ok_or_else(|| foreign_import(loc, path))?];
        let exported = self.file_names[file as usize].clone();
        match import {
            pt::Import::Plain(..) => {
                exported.iter().try_for_each(|(name, decls)| self.name(scope, name, loc, decls[0]))
            }
            pt::Import::GlobalSymbol(_, alias, _) => self.name(scope, &alias.name, alias.loc, Decl::File(file)),
            pt::Import::Rename(_, names, _) => names.iter().try_for_each(|(name, alias)| {
                let missing = || self.undeclared(Scope { file, contract: None }, name, []);
                let decl = exported.get(&*name.name).ok_or_else(missing)?[0];
                let alias = alias.as_ref().unwrap_or(name);
                self.name(scope, &alias.name, alias.loc, decl)
            }),
        }
    }

    /// C3 linearization. Solidity lists bases from the most basic to the most derived.
    fn linearize(&mut self, id: usize) -> Result<()> {
        let Contract { def, scope, .. } = self.contracts[id];
        let mut direct = Vec::new();
        for base in def.base.iter().rev() {
            match self.path(Scope { contract: None, ..scope }, &base.name)?[..] {
                [Decl::Contract(base)] if base < id && !direct.contains(&base) => direct.push(base),
                _ => return Err(Diagnostic::at(base.loc, "a base must be a contract defined earlier, and named once")),
            }
        }
        let mut lists: Vec<&[usize]> = direct.iter().map(|&base| &self.contracts[base].linearization[..]).collect();
        lists.push(&direct);
        let mut order = vec![id];
        while lists.iter().any(|list| !list.is_empty()) {
            let mut heads = lists.iter().filter_map(|list| list.first().copied());
            let Some(next) = heads.find(|head| lists.iter().all(|list| !list.iter().skip(1).any(|c| c == head))) else {
                return Err(Diagnostic::at(def.base[0].loc, "these bases cannot be put in one order")
                    .help("list them from the most basic to the most derived"));
            };
            order.push(next);
            lists.iter_mut().for_each(|list| *list = list.strip_prefix(&[next]).unwrap_or(list));
        }
        self.contracts[id].linearization = order;
        Ok(())
    }
}
