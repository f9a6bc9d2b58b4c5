//! Small questions about the parse tree.

use smallvec::SmallVec;
use solang_parser::pt::{self, Expression, FunctionAttribute, Visibility};

use crate::with_stack;

/// An expression's direct parts, in source order.
pub(crate) fn children(expression: &Expression) -> SmallVec<[&Expression; 4]> {
    use Expression::*;
    match expression {
        MemberAccess(_, base, _) | FunctionCallBlock(_, base, _) => [&**base].into_iter().collect(),
        ConditionalOperator(_, condition, yes, no) => [&**condition, yes, no].into_iter().collect(),
        ArraySubscript(_, base, index) => [&**base].into_iter().chain(index.as_deref()).collect(),
        FunctionCall(_, callee, arguments) => [&**callee].into_iter().chain(arguments).collect(),
        NamedFunctionCall(_, callee, named) => [&**callee].into_iter().chain(named.iter().map(|a| &a.expr)).collect(),
        List(_, items) => parameters(items).map(|item| &item.ty).collect(),
        ArrayLiteral(_, items) => items.iter().collect(),
        other => {
            let (left, right) = other.components();
            left.into_iter().chain(right).collect()
        }
    }
}

/// Whether evaluating `expression` may assign to something.
pub(crate) fn assigns(expression: &Expression) -> bool {
    is_assignment(expression) || with_stack(|| children(expression).into_iter().any(assigns))
}

pub(crate) fn is_assignment(expression: &Expression) -> bool {
    use Expression::*;
    matches!(
        expression,
        Assign(..)
            | AssignOr(..)
            | AssignAnd(..)
            | AssignXor(..)
            | AssignShiftLeft(..)
            | AssignShiftRight(..)
            | AssignAdd(..)
            | AssignSubtract(..)
            | AssignMultiply(..)
            | AssignDivide(..)
            | AssignModulo(..)
            | PreIncrement(..)
            | PreDecrement(..)
            | PostIncrement(..)
            | PostDecrement(..)
            | Delete(..)
    )
}

pub(crate) fn parameters(list: &pt::ParameterList) -> impl Iterator<Item = &pt::Parameter> {
    list.iter().filter_map(|(_, parameter)| parameter.as_ref())
}

pub(crate) fn name(identifier: &Option<pt::Identifier>) -> &str {
    identifier.as_ref().map_or("", |identifier| &identifier.name)
}

pub(crate) fn visibility(function: &pt::FunctionDefinition) -> Option<&Visibility> {
    function.attributes.iter().find_map(|attribute| match attribute {
        FunctionAttribute::Visibility(visibility) => Some(visibility),
        _ => None,
    })
}

/// A function's modifiers, and for a constructor the calls of its bases.
pub(crate) fn invocations(function: &pt::FunctionDefinition) -> impl Iterator<Item = &pt::Base> {
    function.attributes.iter().filter_map(|attribute| match attribute {
        FunctionAttribute::BaseOrModifier(_, invocation) => Some(invocation),
        _ => None,
    })
}
