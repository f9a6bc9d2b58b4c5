//! Finds the numbers written inside functions, and how each number and each named constant is used.

use rustc_hash::{FxHashMap, FxHashSet};
use solang_parser::pt::{self, CodeLocation, ContractPart, Expression, SourceUnitPart, Statement};

use crate::ir::Int;
use crate::{Span, ast, with_stack};

/// The place that a number has in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Use {
    Plain,
    /// Of a slot or of an array.
    Index,
    /// A shift, a mask, an exponent, a modulus, a length or a loop's bound.
    Structure,
    Factor,
    Divisor,
    /// The 100 in `x * 95 / 100`.
    DivisorOfProduct,
    /// Added to something.
    Term,
    /// The 7 in `b == 7`.
    Selector,
    /// Of an array literal.
    Element,
}

impl Use {
    pub const ALL: [Self; 9] = [
        Self::Plain,
        Self::Index,
        Self::Structure,
        Self::Factor,
        Self::Divisor,
        Self::DivisorOfProduct,
        Self::Term,
        Self::Selector,
        Self::Element,
    ];

    pub fn is_arithmetic(&self) -> bool {
        matches!(self, Self::Factor | Self::Divisor | Self::DivisorOfProduct | Self::Term)
    }
}

/// An array literal of numbers, or of like arrays of them.
pub(crate) struct ArrayOfNumbers<'a> {
    pub name: &'a str,
    pub shape: Vec<usize>,
    /// With the last axis running fastest.
    pub elements: Vec<Span>,
    pub int: Option<Int>,
}

/// A literal, or arithmetic on literals alone such as `95 * 1e16`. Another literal can take its place.
pub(crate) struct Inline<'a> {
    pub function: &'a str,
    pub span: Span,
    pub used_as: Use,
}

#[derive(Default)]
pub(crate) struct Numbers<'a> {
    /// In source order.
    pub inline: Vec<Inline<'a>>,
    pub named: FxHashSet<(&'a str, Use)>,
    pub arrays: Vec<ArrayOfNumbers<'a>>,
    /// The name and the parts of each hex string inside a function.
    pub hex_strings: Vec<(&'a str, Vec<Span>)>,
    /// The variable that is being declared or assigned, and the type of its elements.
    variable: Option<(&'a str, Option<Int>)>,
    /// The functions that pass a parameter on as an index, with its position.
    index_parameters: FxHashSet<(&'a str, usize)>,
    function: &'a str,
    parameters: FxHashMap<&'a str, usize>,
}

pub(crate) fn functions(unit: &pt::SourceUnit) -> Vec<&pt::FunctionDefinition> {
    let mut functions = Vec::new();
    for part in &unit.0 {
        match part {
            SourceUnitPart::FunctionDefinition(function) => functions.push(&**function),
            SourceUnitPart::ContractDefinition(contract) => {
                functions.extend(contract.parts.iter().filter_map(|part| match part {
                    ContractPart::FunctionDefinition(function) => Some(&**function),
                    _ => None,
                }));
            }
            _ => {}
        }
    }
    functions
}

fn is_literal(expression: &Expression) -> bool {
    use Expression::*;
    with_stack(|| match expression {
        NumberLiteral(..) | RationalNumberLiteral(..) | HexNumberLiteral(..) => true,
        Parenthesis(_, inner) | Negate(_, inner) => is_literal(inner),
        Add(_, a, b)
        | Subtract(_, a, b)
        | Multiply(_, a, b)
        | Divide(_, a, b)
        | Power(_, a, b)
        | ShiftLeft(_, a, b) => is_literal(b) && is_literal(a),
        _ => false,
    })
}

/// Whether it is a product, or a sum with one.
fn has_product(expression: &Expression) -> bool {
    with_stack(|| match expression.strip_parentheses() {
        Expression::Multiply(..) => true,
        Expression::Add(_, a, b) | Expression::Subtract(_, a, b) => has_product(b) || has_product(a),
        _ => false,
    })
}

/// The adjacent literals that a hex string is joined from.
pub(crate) fn hex_parts(expression: &Expression) -> Option<Vec<Span>> {
    let Expression::HexLiteral(parts) = expression.strip_parentheses() else { return None };
    Some(parts.iter().map(|part| part.loc.into()).collect())
}

/// The integer type that a type's name has at its core, as `int16[4][2]` has `int16`.
fn int_in(ty: &Expression) -> Option<Int> {
    match *ty {
        Expression::Type(_, pt::Type::Int(bits)) => Some(Int { bits, signed: true }),
        Expression::Type(_, pt::Type::Uint(bits)) => Some(Int { bits, signed: false }),
        Expression::ArraySubscript(_, ref element, _) => with_stack(|| int_in(element)),
        _ => None,
    }
}

impl ArrayOfNumbers<'_> {
    /// A number counts as an array without axes.
    fn of(expression: &Expression) -> Option<Self> {
        match expression {
            _ if is_literal(expression) => {
                Some(Self { name: "", shape: Vec::new(), elements: vec![expression.loc().into()], int: None })
            }
            Expression::FunctionCall(_, callee, arguments) if arguments.len() == 1 => {
                let int = int_in(callee)?;
                let number = Self::of(&arguments[0]).filter(|number| number.int.is_none())?;
                Some(Self { int: Some(int), ..number })
            }
            Expression::ArrayLiteral(_, items) => {
                let rows = items.iter().map(Self::of).collect::<Option<Vec<_>>>()?;
                let first = rows.first().filter(|first| rows.iter().all(|row| row.shape == first.shape))?;
                let shape = [&[rows.len()], &first.shape[..]].concat();
                let int = first.int;
                Some(Self { name: "", shape, elements: rows.into_iter().flat_map(|row| row.elements).collect(), int })
            }
            _ => None,
        }
    }
}

impl<'a> Numbers<'a> {
    pub fn find(text: &'a str, unit: &'a pt::SourceUnit) -> Self {
        let mut numbers =
            Self { index_parameters: [("readSlot", 0), ("writeSlot", 0)].into_iter().collect(), ..Self::default() };
        // Each pass follows an index through one more helper.
        for _ in 0..3 {
            numbers.inline.clear();
            numbers.named.clear();
            numbers.arrays.clear();
            numbers.hex_strings.clear();
            for function in functions(unit) {
                numbers.function = function.name.as_ref().map_or("constructor", |name| &text[name.loc.range()]);
                numbers.parameters =
                    ast::parameters(&function.params).map(|parameter| ast::name(&parameter.name)).zip(0..).collect();
                function.body.iter().for_each(|body| numbers.statement(body, Use::Plain));
            }
        }
        numbers.inline.sort_by_key(|inline| inline.span);
        numbers
    }

    fn statement(&mut self, statement: &'a Statement, used_as: Use) {
        with_stack(|| match statement {
            Statement::Block { statements, .. } => statements.iter().for_each(|inner| self.statement(inner, used_as)),
            Statement::If(_, condition, yes, no) => {
                self.expression(condition, used_as);
                [yes].into_iter().chain(no).for_each(|arm| self.statement(arm, used_as));
            }
            Statement::While(_, condition, body) | Statement::DoWhile(_, body, condition) => {
                self.expression(condition, used_as);
                self.statement(body, used_as);
            }
            Statement::For(_, start, condition, next, body) => {
                start.iter().for_each(|start| self.statement(start, Use::Structure));
                condition.iter().chain(next).for_each(|part| self.expression(part, Use::Structure));
                body.iter().for_each(|body| self.statement(body, used_as));
            }
            Statement::VariableDefinition(_, declaration, Some(value)) => {
                self.variable = Some((ast::name(&declaration.name), int_in(&declaration.ty)));
                self.expression(value, used_as);
                self.variable = None;
            }
            Statement::Expression(_, Expression::Assign(_, target, value))
                if let Expression::Variable(name) = &**target =>
            {
                self.variable = Some((&name.name, None));
                self.expression(value, used_as);
                self.variable = None;
            }
            Statement::Expression(_, value) | Statement::Return(_, Some(value)) => self.expression(value, used_as),
            _ => {}
        })
    }

    fn array(&mut self, array: ArrayOfNumbers<'a>) {
        let (name, declared) = self.variable.unwrap_or((self.function, None));
        let function = self.function;
        self.inline.extend(array.elements.iter().map(|&span| Inline { function, span, used_as: Use::Element }));
        self.arrays.push(ArrayOfNumbers { name, int: array.int.or(declared), ..array });
    }

    fn expression(&mut self, expression: &'a Expression, used_as: Use) {
        use Expression::*;
        if is_literal(expression) {
            return self.inline.push(Inline { function: self.function, span: expression.loc().into(), used_as });
        }
        // All that goes into an index or a loop's header is part of it. The other uses hold for one operand.
        let within = |own| if matches!(used_as, Use::Index | Use::Structure) { used_as } else { own };
        with_stack(|| match expression {
            Variable(name) => match self.parameters.get(&*name.name) {
                Some(&position) if used_as == Use::Index => _ = self.index_parameters.insert((self.function, position)),
                Some(_) => {}
                None => _ = self.named.insert((&name.name, used_as)),
            },
            MemberAccess(_, base, member) => {
                self.named.insert((&member.name, used_as));
                self.expression(base, Use::Plain);
            }
            Parenthesis(_, inner) => self.expression(inner, used_as),
            ArrayLiteral(..) if let Some(array) = ArrayOfNumbers::of(expression) => self.array(array),
            HexLiteral(_) => {
                let name = self.variable.map_or(self.function, |(name, _)| name);
                self.hex_strings.extend(hex_parts(expression).map(|parts| (name, parts)));
            }
            Equal(_, a, b) | NotEqual(_, a, b) => {
                self.operands([(a, within(Use::Selector)), (b, within(Use::Selector))])
            }
            Add(_, a, b) | AssignAdd(_, a, b) => self.operands([(a, within(Use::Term)), (b, within(Use::Term))]),
            ArraySubscript(_, base, Some(index)) => self.operands([(base, Use::Plain), (index, Use::Index)]),
            ConditionalOperator(_, condition, yes, no) => {
                // The zero of `w * (z < 0 ? 0 : z)` is no weight.
                let arm = if matches!(used_as, Use::Factor | Use::Term) { Use::Plain } else { used_as };
                self.operands([(condition, Use::Plain), (yes, arm), (no, arm)])
            }
            New(_, inner) => self.expression(inner, Use::Structure),
            FunctionCall(_, callee, arguments) => {
                for (position, argument) in arguments.iter().enumerate() {
                    let used_as = match &**callee {
                        Type(..) | ArraySubscript(..) => used_as,
                        Variable(name) if self.index_parameters.contains(&(&name.name, position)) => Use::Index,
                        _ => Use::Plain,
                    };
                    self.expression(argument, used_as);
                }
                self.expression(callee, Use::Plain);
            }
            Multiply(_, a, b) | AssignMultiply(_, a, b) => {
                self.operands([(a, within(Use::Factor)), (b, within(Use::Factor))])
            }
            Divide(_, a, b) | AssignDivide(_, a, b) => {
                let divisor = if has_product(a) { Use::DivisorOfProduct } else { Use::Divisor };
                self.operands([(a, within(Use::Plain)), (b, within(divisor))]);
            }
            ShiftLeft(_, a, b)
            | ShiftRight(_, a, b)
            | AssignShiftLeft(_, a, b)
            | AssignShiftRight(_, a, b)
            | BitwiseAnd(_, a, b)
            | AssignAnd(_, a, b)
            | Modulo(_, a, b)
            | AssignModulo(_, a, b)
            | Power(_, a, b) => self.operands([(a, within(Use::Plain)), (b, Use::Structure)]),
            _ => ast::children(expression).into_iter().for_each(|child| self.expression(child, within(Use::Plain))),
        })
    }

    fn operands<const N: usize>(&mut self, operands: [(&'a Expression, Use); N]) {
        operands.into_iter().for_each(|(operand, used_as)| self.expression(operand, used_as));
    }
}
