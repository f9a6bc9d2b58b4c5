//! Finds the numbers written inside functions, and how each number and each named constant is used.

use rustc_hash::{FxHashMap, FxHashSet};
use solang_parser::pt::{self, CodeLocation, ContractPart, Expression, SourceUnitPart, Statement};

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

impl<'a> Numbers<'a> {
    pub fn find(text: &'a str, unit: &'a pt::SourceUnit) -> Self {
        let mut numbers =
            Self { index_parameters: [("readSlot", 0), ("writeSlot", 0)].into_iter().collect(), ..Self::default() };
        // Each pass follows an index through one more helper.
        for _ in 0..3 {
            numbers.inline.clear();
            numbers.named.clear();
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
            Statement::Expression(_, value)
            | Statement::VariableDefinition(_, _, Some(value))
            | Statement::Return(_, Some(value)) => self.expression(value, used_as),
            _ => {}
        })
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
            ArraySubscript(_, base, Some(index)) => self.operands([(base, Use::Plain), (index, Use::Index)]),
            ConditionalOperator(_, condition, yes, no) => {
                self.operands([(condition, Use::Plain), (yes, used_as), (no, used_as)])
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
                let of_product = matches!(a.strip_parentheses(), Multiply(..));
                let divisor = if of_product { Use::DivisorOfProduct } else { Use::Divisor };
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
