use std::sync::mpsc;
use std::time::Duration;

use super::*;

fn in_stream_order(stream: &Stream) {
    let mut items = stream.pinned::<u32>(4).unwrap();
    let (sender, seen) = mpsc::channel();
    stream.fill(&mut items, 2).unwrap();
    stream.on_host_with(&mut items, |items| items[0] = 10).unwrap();
    scan::inclusive_in_place(stream, &mut items, Op::Add).unwrap();
    stream
        .on_host_with(items.slice_mut(2..).unwrap(), move |tail| {
            sender.send(tail.to_vec()).unwrap()
        })
        .unwrap();
    drop(items);
    assert_eq!(seen.recv().unwrap(), [14, 16]);

    let error = stream.on_host_with(&mut [1u8], |_| {}).unwrap_err();
    assert_eq!(error.to_string(), "items must be part of a pinned buffer");
}

fn panics(stream: &Stream) {
    let mut items = stream.zeros::<u8>(1).unwrap();
    stream.on_host(|| panic!("first of {}", 2)).unwrap();
    stream.on_host(|| panic!("second")).unwrap();
    stream.fill(&mut items, 1).unwrap();
    assert_eq!(
        stream.synchronize().unwrap_err().to_string(),
        "a host function panicked: first of 2"
    );
    assert!(stream.is_done().unwrap());
    assert_eq!(items.to_vec().unwrap(), [1]);
}

fn events(stream: &Stream) {
    const NAP: Duration = Duration::from_millis(20);
    let other = stream.device().stream().unwrap();
    let (sender, seen) = mpsc::channel();
    let early = sender.clone();
    let start = stream.event().unwrap();
    stream
        .on_host(move || {
            std::thread::sleep(NAP);
            early.send("first").unwrap();
        })
        .unwrap();
    let end = stream.event().unwrap();
    other.wait_for(&end).unwrap();
    other.on_host(move || sender.send("second").unwrap()).unwrap();
    other.synchronize().unwrap();
    assert_eq!(seen.try_iter().collect::<Vec<_>>(), ["first", "second"]);
    assert!(end.is_done().unwrap() && end.since(&start).unwrap() >= NAP / 2);
    assert_eq!(start.since(&end).unwrap(), Duration::ZERO);
}

on_every_device! {
    run_in_stream_order: in_stream_order;
    a_panic_is_reported_once: panics;
    events_order_and_time: events;
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_use_is_refused_inside_but_buffers_may_drop() {
    let stream = gpu_stream(false);
    let (sender, seen) = mpsc::channel();
    let inner = gpu_stream(false);
    let mut owned = Some((inner.zeros::<u8>(9).unwrap(), inner.pinned::<u8>(9).unwrap(), inner));
    let use_and_drop = move || {
        let (buffer, _pinned, inner) = owned.take().unwrap();
        sender.send([buffer.to_vec().map(drop), inner.synchronize()]).unwrap();
    };
    stream.on_host(use_and_drop).unwrap();
    stream.synchronize().unwrap();
    assert!(
        seen.recv().unwrap().iter().all(|result| matches!(result, Err(Error::Unsupported { .. })))
    );
}
