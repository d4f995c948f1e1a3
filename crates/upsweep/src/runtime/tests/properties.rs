use std::fmt::{Debug, Display};
use std::str::FromStr;

use super::*;
use crate::graph::NodeKind;
use crate::module::{CodeKind, FunctionAttribute};
use crate::properties::{Attribute, BankSize, CachePreference, Limit};

#[test]
fn enums_parse_from_their_names() {
    fn check<E: Debug + Display + FromStr<Err = Error> + PartialEq>(all: &[E]) {
        for value in all {
            let name = value.to_string();
            for text in [format!("{value:?}"), name.to_uppercase().replace('-', "_"), name] {
                assert_eq!(&text.parse::<E>().unwrap(), value);
            }
        }
    }
    check(Attribute::ALL);
    check(Limit::ALL);
    check(CachePreference::ALL);
    check(BankSize::ALL);
    check(FunctionAttribute::ALL);
    check(CodeKind::ALL);
    check(NodeKind::ALL);
    let error = "wide".parse::<BankSize>().unwrap_err();
    assert_eq!(error.to_string(), "BankSize `wide` is none of default, four-bytes, eight-bytes");
}

fn common_facts(stream: &Stream) {
    let device = stream.device();
    assert!(Device::list().contains(device));
    let memory = device.memory().unwrap();
    assert!(0 < memory.free && memory.free <= memory.total);
    assert!(device.attribute(Attribute::Multiprocessors).unwrap() > 0);
    let priorities = device.stream_priorities().unwrap();
    let priority = |asked| device.stream_with_priority(asked).unwrap().priority().unwrap();
    assert_eq!(priority(-1000)..=priority(1000), priorities);
    assert!(!device.can_access_peer(device).unwrap());
    assert!(matches!(device.set_peer_access(device, true), Err(Error::Unsupported { .. })));
}

on_every_device! {
    every_device_has_these: common_facts;
}

#[test]
fn the_cpu_refuses_what_only_gpus_have() {
    let cpu = Device::cpu();
    assert_eq!(
        cpu.attribute(Attribute::WarpSize).unwrap_err().to_string(),
        "warp-size is not supported on the CPU"
    );
    let results = [
        cpu.limit(Limit::StackBytes).map(drop),
        cpu.set_limit(Limit::StackBytes, 1).map(drop),
        cpu.set_cache_preference(CachePreference::L1),
        cpu.set_bank_size(BankSize::Default).map(drop),
    ];
    assert!(results.iter().all(|result| matches!(result, Err(Error::Unsupported { .. }))));
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_settings_read_back() {
    // In a context of its own, since the settings would reach the other tests.
    foreign::in_new_context(|device| {
        for &attribute in Attribute::ALL {
            assert!(device.attribute(attribute).unwrap() >= 0, "{attribute}");
        }
        assert_eq!(device.attribute(Attribute::WarpSize).unwrap(), 32);
        assert!(device.set_limit(Limit::StackBytes, 2001).unwrap() >= 2001);
        for &limit in Limit::ALL {
            assert!(
                matches!(device.limit(limit), Ok(_) | Err(Error::Unsupported { .. })),
                "{limit}"
            );
        }
        for &preference in CachePreference::ALL {
            device.set_cache_preference(preference).unwrap();
            assert_eq!(device.cache_preference().unwrap(), preference);
        }
        for &size in BankSize::ALL {
            assert_eq!(device.set_bank_size(size).unwrap(), BankSize::FourBytes);
        }
        device.synchronize().unwrap();
    });
}
