use bytemuck::Pod;

use super::*;

fn casts(stream: &Stream) {
    let mut words = stream.upload(&[1u32, 2, 3]).unwrap();
    let bytes = ViewMut::from(&mut words).cast::<u8>().unwrap();
    stream.fill(bytes.split_at(8).unwrap().1, 0xff).unwrap();
    assert_eq!(View::from(&words).cast::<i32>().unwrap().to_vec().unwrap(), [1, 2, -1]);

    let error = View::from(&words).cast::<u64>().unwrap_err();
    assert_eq!(
        error.to_string(),
        "the view has 12 bytes, which is no whole number of 8-byte items"
    );
    let error = words.slice(1..).unwrap().cast::<u64>().unwrap_err();
    assert_eq!(error.to_string(), "the view does not start at a multiple of 8 bytes");
}

fn fills(stream: &Stream) {
    fn check<T: Pod>(stream: &Stream, value: T) {
        let size = size_of::<T>();
        let shapes =
            [(0, 3, 2), (1, 1, 1), (700_001 / size, 1, 1 << 20), (5, 900, 7), (3000, 3, 3001)];
        for (shift, (width, height, pitch)) in
            shapes.into_iter().flat_map(|shape| [(0, shape), (align_of::<T>(), shape)])
        {
            let rows = Pitched::new(width, height, pitch).unwrap();
            let mut expected = vec![0xa5u8; shift + (rows.span() + 1) * size];
            let mut bytes = stream.upload(&expected).unwrap();
            stream.fill_2d(bytes.slice_mut(shift..).unwrap().cast().unwrap(), rows, value).unwrap();
            for index in (0..height).flat_map(|row| rows.row(row).unwrap()) {
                expected[shift + index * size..][..size]
                    .copy_from_slice(bytemuck::bytes_of(&value));
            }
            assert!(bytes.to_vec().unwrap() == expected, "{size} bytes, {shift}, {rows:?}");
        }
    }
    check(stream, 7u8);
    check(stream, -2i16);
    check(stream, 1.5f32);
    check(stream, 0x0102_0304_0506_0708u64);
    check(stream, u64::MAX);
    check(stream, [1u8, 2, 3, 4]);
    check(stream, [1u16, 2, 3]);
    check(stream, [1f32, 2.0, 3.0]);
    check(stream, std::array::from_fn::<u64, 32, _>(|index| index as u64));

    let mut on_host = vec![0u64; 1 << 19];
    stream.fill(&mut on_host, 3).unwrap();
    assert!(on_host.iter().all(|&item| item == 3));
    let too_wide = std::array::from_fn::<u8, 257, _>(|index| index as u8);
    assert!(matches!(stream.fill(&mut [too_wide], too_wide), Err(Error::InvalidArgument { .. })));
}

fn pitched_copies(stream: &Stream) {
    let (width, height) = (1001, 700);
    let items = random::<u32>(width * height, 6);
    let packed = Pitched::new(width, height, width).unwrap();
    let (mut image, rows) = stream.zeros_2d::<u32>(width, height).unwrap();
    assert_eq!((rows.pitch(), image.len()), (1024, 1024 * height));
    stream.copy_2d(&items, packed, &mut image, rows).unwrap();
    assert_eq!(
        image.slice(rows.row(3).unwrap()).unwrap().to_vec().unwrap(),
        items[packed.row(3).unwrap()]
    );
    assert_eq!(image.slice(width..1024).unwrap().to_vec().unwrap(), [0; 23]);

    let window = |pitch| Pitched::new(2, 2, pitch).unwrap();
    let (mut corner, mut on_host) = (stream.upload(&[9u32; 5]).unwrap(), [8u32; 6]);
    stream.copy_2d(image.slice(1025..).unwrap(), window(1024), &mut corner, window(3)).unwrap();
    stream.copy_2d(&corner, window(3), &mut on_host, window(4)).unwrap();
    let at = |row: usize, column: usize| items[row * width + column];
    assert_eq!(on_host, [at(1, 1), at(1, 2), 8, 8, at(2, 1), at(2, 2)]);
    assert_eq!(corner.to_vec().unwrap()[2], 9);

    let error = stream.copy_2d(&items, packed, &mut corner, window(3)).unwrap_err();
    assert_eq!(error.to_string(), "destination has 2 rows of 2, but the source 700 of 1001");
    let refused = stream.copy_2d(&items, window(2), &mut corner, window(4));
    assert!(matches!(refused, Err(Error::OutOfRange { end: 6, len: 5, .. })));
    assert!(matches!(rows.row(height), Err(Error::OutOfRange { .. })));
    assert!(Pitched::new(3, 1, 2).is_err() && Pitched::new(3, usize::MAX / 2, 3).is_err());
    assert!(matches!(stream.zeros_2d::<u8>(usize::MAX, 1), Err(Error::InvalidArgument { .. })));
}

fn pinned_buffers(stream: &Stream) {
    let mut items = random::<u32>(1 << 22, 7);
    let mut pinned = stream.pinned::<u32>(items.len()).unwrap();
    assert!(pinned.read().unwrap().iter().all(|&item| item == 0));
    pinned.write().unwrap().copy_from_slice(&items);
    let mut keys = stream.zeros::<u32>(items.len()).unwrap();
    stream.copy(&pinned, &mut keys).unwrap();
    // This must wait for the copy, and the read below for all three steps.
    pinned.write().unwrap().fill(0);
    sort::keys(stream, &mut keys, Order::Ascending).unwrap();
    stream.copy(&keys, &mut pinned).unwrap();
    scan::inclusive_in_place(stream, &mut pinned, Op::Add).unwrap();
    items.sort_unstable();
    assert_same(&pinned.read().unwrap(), &prefixes(Op::Add, None, &items), "pinned");

    stream.copy(&keys, &mut pinned).unwrap();
    drop(pinned);
    stream.synchronize().unwrap();
    assert!(stream.pinned::<u8>(0).unwrap().to_vec().unwrap().is_empty());
    assert!(matches!(stream.pinned::<u8>(1 << 60), Err(Error::OutOfMemory { .. })));
}

on_every_device! {
    casts_are_checked: casts;
    small_fills_leave_the_padding: fills;
    pitched_copies_leave_the_padding: pitched_copies;
    pinned_guards_wait: pinned_buffers;
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_and_cpu_copy_each_others_memory() {
    let (gpu, cpu) = (gpu_stream(false), Device::cpu().stream().unwrap());
    for stream in [&gpu, &cpu] {
        let (mut there, mut back) = (gpu.zeros::<u8>(3).unwrap(), cpu.zeros::<u8>(3).unwrap());
        stream.copy(&cpu.upload(&[1u8, 2, 3]).unwrap(), &mut there).unwrap();
        stream.copy(&there, &mut back).unwrap();
        assert_eq!(*back.read().unwrap(), [1, 2, 3]);
    }
}

#[test]
#[ignore = "needs a GPU with 20 GiB"]
fn gpu_huge_fills_and_pitches() {
    let stream = gpu_stream(false);
    let rows = Pitched::new(3, 2, (1 << 32) + 8).unwrap();
    let mut bytes = stream.zeros::<u8>(rows.span()).unwrap();
    let capture = stream.device().capture().unwrap();
    capture.fill(&mut bytes, 5).unwrap();
    capture
        .fill_2d(bytes.slice_mut(..).unwrap(), Pitched::new(1, 2, rows.pitch()).unwrap(), 6)
        .unwrap();
    capture.finish().instantiate().unwrap().replay(&stream).unwrap();
    let mut ends = [0u8; 6];
    stream.copy_2d(&bytes, rows, &mut ends, Pitched::new(3, 2, 3).unwrap()).unwrap();
    assert_eq!(ends, [6, 5, 5, 6, 5, 5]);

    let mut triples = stream.zeros::<[u8; 3]>(3 << 29).unwrap();
    stream.fill(&mut triples, [1, 2, 3]).unwrap();
    assert_eq!(triples.slice(triples.len() - 2..).unwrap().to_vec().unwrap(), [[1, 2, 3]; 2]);
}
