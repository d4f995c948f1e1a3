use super::*;

fn fills_rows(stream: &Stream) {
    for element_size in [1, 2, 4] {
        for (width, height, pitch) in [(1, 1, 0), (1000, 1, 3), (5, 3, 20), (7, 300, 36)] {
            let mut expected = vec![0xa5u8; 11_000];
            let mut buffer = stream.upload(&expected).unwrap();
            let memset = Memset { value: 0x1122_3344, element_size, width, height, pitch };
            let mut graph = Graph::new(stream.device());
            let id = graph
                .add(Node::memset(buffer.slice_mut(4..).unwrap(), memset).unwrap(), &[])
                .unwrap();

            let node = graph.node(id).unwrap();
            let value = [0x44, 0x3344, 0x1122_3344][element_size / 2];
            assert_eq!(node.as_memset(), Some(Memset { value, ..memset }));
            assert_eq!(node.destination(), Some(buffer.raw_address() + 4));
            assert_eq!(node.device(), Some(stream.device()));

            replay(&graph, stream);
            for row in 0..height {
                let elements = expected[4 + row * pitch..].chunks_mut(element_size).take(width);
                elements.for_each(|element| {
                    element.copy_from_slice(&value.to_le_bytes()[..element_size])
                });
            }
            assert!(buffer.to_vec().unwrap() == expected, "{memset:?}");
        }
    }
}

fn refusals(stream: &Stream) {
    let mut buffer = stream.zeros::<u8>(64).unwrap();
    let good = Memset { value: 0, element_size: 4, width: 4, height: 2, pitch: 48 };
    Node::memset(&mut buffer, good).unwrap();
    let cases = [
        (0, Memset { element_size: 0, ..good }, "element_size is 0"),
        (0, Memset { element_size: 3, ..good }, "element_size is 3"),
        (0, Memset { element_size: 8, ..good }, "element_size is 8"),
        (0, Memset { width: 0, ..good }, "width must not be 0"),
        (0, Memset { height: 0, ..good }, "height must not be 0"),
        (2, Memset { height: 1, ..good }, "destination does not start at a multiple of 4"),
        (0, Memset { pitch: 18, ..good }, "pitch is 18, no multiple"),
        (0, Memset { pitch: 12, ..good }, "pitch is 12, less than"),
        (4, good, "the range 0..64 does not lie within 60"),
        (64, good, "the range 0..64 does not lie within 0"),
        (0, Memset { width: usize::MAX / 2, ..good }, "overflows"),
        (0, Memset { height: usize::MAX / 2, ..good }, "overflows"),
    ];
    for (offset, memset, message) in cases {
        let error =
            Node::memset(buffer.slice_mut(offset..).unwrap(), memset).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

on_every_device! {
    small_fills_rows_and_reads_back: fills_rows;
    refuses_what_the_driver_would: refusals;
}
