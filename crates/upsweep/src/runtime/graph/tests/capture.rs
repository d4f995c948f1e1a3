use super::*;
use crate::reduce;

fn sort_on_other_keys(stream: &Stream) {
    const LEN: usize = 1 << 20;
    let uniform = random::<u32>(LEN, 1);
    let zipf = uniform
        .iter()
        .map(|&word| (LEN as f64).powf(f64::from(word) / 2f64.powi(32)) as u32)
        .collect();
    let mut keys = stream.upload(&uniform).unwrap();
    let capture = stream.device().capture().unwrap();
    // The second sort outgrows the scratch memory of the first.
    sort::keys(&capture, keys.slice_mut(..LEN / 8).unwrap(), Order::Descending).unwrap();
    sort::keys(&capture, &mut keys, Order::Ascending).unwrap();
    let mut executable = capture.finish().instantiate().unwrap();
    assert!(keys.to_vec().unwrap() == uniform);

    let other = stream.device().stream().unwrap();
    for (turn, mut items) in [uniform, vec![7; LEN], zipf].into_iter().enumerate() {
        let mut eager = stream.upload(&random::<u32>(LEN << turn, 2)).unwrap();
        stream.reserve_scratch(64 << 20).unwrap();
        stream.trim_scratch().unwrap();
        stream.copy(&items, &mut keys).unwrap();
        sort::keys(stream, &mut eager, Order::Descending).unwrap();
        executable.replay([stream, &other][turn % 2]).unwrap();
        sort::keys(stream, &mut eager, Order::Ascending).unwrap();
        items.sort_unstable();
        assert_same(&keys.to_vec().unwrap(), &items, turn);
        assert!(eager.read().unwrap().is_sorted());
    }
}

fn refusals(stream: &Stream) {
    let (mut items, event) = (stream.upload(&[1u32, 2]).unwrap(), stream.event().unwrap());
    let capture = stream.device().capture().unwrap();
    scan::inclusive_in_place(&capture, &mut items, Op::Add).unwrap();
    let results = [
        capture.synchronize(),
        capture.is_done().map(drop),
        capture.event().map(drop),
        capture.wait_for(&event),
        capture.trim_scratch(),
        capture.upload(&[1u8]).map(drop),
        capture.lend(&items).map(drop),
        reduce::all(&capture, &items, Op::Add).map(drop),
        sort::keys(&capture, &mut [2u8, 1], Order::Ascending),
        items.to_vec().map(drop),
        items.read().map(drop),
        items.write().map(drop),
    ];
    for (index, result) in results.iter().enumerate() {
        assert!(matches!(result, Err(Error::NotCapturable { .. })), "{index}: {result:?}");
    }
    scan::inclusive_in_place(&capture, &mut items, Op::Add).unwrap();
    let graph = capture.finish();
    assert_eq!(graph.nodes().len(), 2);
    replay(&graph, stream);
    assert_eq!(items.to_vec().unwrap(), [1, 4]);
}

/// The count is read, and the temporary cleared, anew each time.
fn state_between_replays(stream: &Stream) {
    let (mut count, mut total) = (stream.zeros::<u32>(1).unwrap(), stream.zeros::<u64>(1).unwrap());
    let capture = stream.device().capture().unwrap();
    let mut ones = capture.zeros::<u64>(50_000).unwrap();
    scan::inclusive_in_place(&capture, &mut ones, scan::Options::new(Op::Add).initial(1)).unwrap();
    reduce::all_into(&capture, &ones, &mut total, reduce::Options::new(Op::Add).length(&count))
        .unwrap();
    let mut inner = capture.finish().instantiate().unwrap();

    let outer = stream.device().capture().unwrap();
    inner.replay(&outer).unwrap();
    let mut outer = outer.finish().instantiate().unwrap();
    for len in [50_000, 3, 0, 20_000] {
        stream.fill(&mut count, len).unwrap();
        if len % 2 == 0 { &mut inner } else { &mut outer }.replay(stream).unwrap();
        assert_eq!(total.to_vec().unwrap(), [u64::from(len)]);
    }
}

/// Calls that may run at once must not share scratch memory.
fn parallel_calls(stream: &Stream) {
    let mut arrays = [1, 2, 3, 4].map(|seed| random::<u32>(100_000, seed));
    let mut buffers = arrays.each_ref().map(|items| stream.upload(items).unwrap());
    let mut graph = Graph::new(stream.device());
    for (index, buffer) in buffers.iter_mut().enumerate() {
        let capture = stream.device().capture().unwrap();
        sort::keys(&capture, buffer, Order::Ascending).unwrap();
        let captured = capture.finish();
        let call = captured.node(captured.nodes().next().unwrap()).unwrap();
        graph
            .add(if index < 2 { call.clone() } else { Node::child(&captured).unwrap() }, &[])
            .unwrap();
    }
    replay(&graph, stream);
    for (items, buffer) in arrays.iter_mut().zip(&buffers) {
        items.sort_unstable();
        assert_same(&buffer.to_vec().unwrap(), items, "a branch");
    }
}

on_every_device! {
    a_sort_replays_on_other_keys: sort_on_other_keys;
    refuses_what_needs_the_host: refusals;
    small_keeps_no_state_between_replays: state_between_replays;
    small_calls_run_side_by_side: parallel_calls;
}
