//! Upsweep's algorithms on cudarc's slices and streams.

use cudarc::driver::{CudaContext, DevicePtr};
use upsweep::cudarc::CudarcStream;
use upsweep::sort::{self, Order};
use upsweep::{Device, Error, Op, scan};

#[test]
#[ignore = "needs a GPU"]
fn gpu_algorithms_run_on_a_slice_in_place() {
    const LEN: u32 = 1 << 22;
    let context = CudaContext::new(0).unwrap();
    for theirs in [context.default_stream(), context.new_stream().unwrap()] {
        let stream = CudarcStream::new(&theirs).unwrap();
        assert_eq!(*stream.device(), Device::cuda(0).unwrap());
        let mut keys = theirs.clone_htod(&(0..LEN).rev().collect::<Vec<_>>()).unwrap();
        let mut sums = theirs.alloc_zeros::<u64>(LEN as usize - 1).unwrap();
        let address = keys.device_ptr(&theirs).0;

        let other = stream.device().stream().unwrap();
        stream
            .with_mut(&mut keys, |keys| {
                assert_eq!(keys.as_view().raw_address(), address);
                sort::keys(&other, keys, Order::Ascending)
            })
            .unwrap();
        stream
            .with(&keys.slice(1..), |keys| {
                stream.with_mut(&mut sums, |sums| scan::inclusive(&stream, keys, sums, Op::Add))
            })
            .unwrap();
        let expected = (1..u64::from(LEN)).map(|last| last * (last + 1) / 2);
        assert!(theirs.clone_dtoh(&sums).unwrap().into_iter().eq(expected));

        let capture = stream.device().capture().unwrap();
        let refused = stream.with_mut(&mut keys, |keys| capture.fill(keys, 0));
        assert!(matches!(refused, Err(Error::NotCapturable { .. })));
    }
    assert!(CudarcStream::new(&context.per_thread_stream()).is_err());
}
