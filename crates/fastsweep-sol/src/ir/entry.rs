//! The calls that the official engine makes.

use alloy_primitives::{Address, address, keccak256};

use super::{FunctionId, Word};

/// Who calls the strategy, and where its code is put after deployment.
pub const CALLER: Address = address!("2000000000000000000000000000000000000002");
pub const CONTRACT: Address = address!("1000000000000000000000000000000000000001");

/// Where the outside enters a program. Each is a function without parameters, which reads `Stmt::Input`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    Constructor,
    /// Returns the address of a cell with the length, which the bytes follow.
    GetName,
    AfterInitialize,
    AfterSwap,
}

impl Entry {
    pub fn function(self) -> FunctionId {
        FunctionId(self as u32)
    }

    /// Its name in Solidity.
    pub fn name(self) -> &'static str {
        ["constructor", "getName", "afterInitialize", "afterSwap"][self as usize]
    }

    /// What the official engine gives it.
    pub const fn gas_limit(self) -> u64 {
        [10_000_000, 50_000, 250_000, 250_000][self as usize]
    }

    /// The first four bytes of its calldata.
    pub fn selector(self) -> [u8; 4] {
        [0, 0x17d7_de7c, 0x837a_ef47, 0xc2ba_bb57_u32][self as usize].to_be_bytes()
    }

    /// The strategy's own address: the constructor runs at the caller's first `CREATE` address.
    pub fn address(self) -> Address {
        match self {
            Self::Constructor => Address::from_word(keccak256([&[0xd6, 0x94], &CALLER[..], &[0x80]].concat())),
            _ => CONTRACT,
        }
    }

    /// `msg.sig` and `address(this)`.
    pub fn surroundings(self) -> [Word; 2] {
        [Word::from_be_slice(&self.selector()), Word::from_be_slice(&self.address()[..])]
    }
}
