//! The nodes of graphs.

use std::ffi::c_void;
use std::ptr;

use upsweep::graph::{Memset, Node};

use super::graph::{upsweep_graph, with_graph};
use super::kernel::{upsweep_argument, upsweep_kernel, upsweep_launch, with_arguments};
use super::transfer::Sides;
use crate::array::upsweep_array;
use crate::call::Call;
use crate::function::{Context, upsweep_host_callback, upsweep_release};
use crate::handle;
use crate::memory::{answer, answer_bytes, required, upsweep_bytes};
use crate::objects::upsweep_node;
use crate::options::upsweep_rows;
use crate::status::*;

/// A fill that the driver does itself. The element in row `r` and column `c` lies
/// `r * pitch + c * element_size` bytes into the destination.
#[repr(C)]
pub struct upsweep_memset {
    /// Only the low `element_size` bytes count.
    value: u32,
    /// 1, 2 or 4 bytes. The destination must start at a multiple of it.
    element_size: u32,
    /// The elements in a row; at least 1.
    width: usize,
    /// The number of rows; at least 1.
    height: usize,
    /// The bytes from row to row. Ignored if there is one row.
    pitch: usize,
}

fn create(
    node: Option<&mut *mut upsweep_node>,
    make: impl FnOnce(&Call) -> Result<Node>,
) -> upsweep_status {
    handle::create(node, || make(&Call::default()).map(upsweep_node))
}

/// A node that fills rows of `destination`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_node_create_memset(
    destination: Option<&upsweep_array>,
    fill: Option<&upsweep_memset>,
    node: Option<&mut *mut upsweep_node>,
) -> upsweep_status {
    create(node, |call| {
        let &upsweep_memset { value, element_size, width, height, pitch } = required("fill", fill)?;
        let memset = Memset { value, element_size: element_size as usize, width, height, pitch };
        Ok(Node::memset(call.output("destination", destination)?.bytes_mut(), memset)?)
    })
}

/// A node that does `upsweep_copy_2d` within a device, or with NULL for both rows `upsweep_copy`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_node_create_copy(
    source: Option<&upsweep_array>,
    source_rows: Option<&upsweep_rows>,
    destination: Option<&upsweep_array>,
    destination_rows: Option<&upsweep_rows>,
    node: Option<&mut *mut upsweep_node>,
) -> upsweep_status {
    create(node, |call| {
        let mut sides = Sides::new(call, [source, destination], [source_rows, destination_rows])?;
        let (source, destination) = (sides.source.bytes(), sides.destination.bytes_mut());
        Ok(match sides.rows {
            None => Node::copy(source, destination),
            Some([from, to]) => Node::copy_2d(source, from, destination, to),
        }?)
    })
}

/// A node that does `upsweep_kernel_launch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn upsweep_node_create_kernel(
    kernel: *const upsweep_kernel,
    launch: Option<&upsweep_launch>,
    arguments: *const upsweep_argument,
    argument_count: usize,
    node: Option<&mut *mut upsweep_node>,
) -> upsweep_status {
    create(node, |call| {
        let (kernel, launch) = (handle::get(kernel)?, required("launch", launch)?.shape());
        // SAFETY: the caller gives so many arguments, and vouches that they suit the kernel.
        unsafe {
            with_arguments(call, arguments, argument_count, |it| {
                Node::kernel(&kernel.0, launch, it)
            })
        }
    })
}

/// A node that does `upsweep_stream_on_host`.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_node_create_host(
    items: Option<&upsweep_array>,
    callback: upsweep_host_callback,
    context: *mut c_void,
    release: upsweep_release,
    node: Option<&mut *mut upsweep_node>,
) -> upsweep_status {
    let context = Context::new(context, release);
    create(node, |call| {
        let function = context.host_function(callback)?;
        Ok(match call.optional_output("items", items)? {
            None => Node::host(move || function(ptr::null_mut())),
            Some(mut items) => Node::host_with(items.bytes_mut(), move |items| {
                function(items.as_mut_ptr().cast())
            })?,
        })
    })
}

/// A node that runs all of `graph`, as it is now.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_node_create_child(
    graph: *const upsweep_graph,
    node: Option<&mut *mut upsweep_node>,
) -> upsweep_status {
    create(node, |_| with_graph(graph, |graph| Ok(Node::child(graph)?)))
}

/// A node that does nothing, but lets many nodes wait for many others through one.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_node_create_empty(
    node: Option<&mut *mut upsweep_node>,
) -> upsweep_status {
    create(node, |_| Ok(Node::empty()))
}

/// What it does: "kernel", "copy", "memset", "host", "child", "empty", or "call" for a captured
/// algorithm.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_node_kind(
    node: *const upsweep_node,
    kind: Option<&mut upsweep_bytes>,
) -> upsweep_status {
    answer_bytes(kind, || Ok(handle::get(node)?.0.kind().name()))
}

/// A memset node's parameters.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_node_memset(
    node: *const upsweep_node,
    fill: Option<&mut upsweep_memset>,
) -> upsweep_status {
    answer(fill, || {
        let memset = handle::get(node)?.0.as_memset();
        let Memset { value, element_size, width, height, pitch } =
            memset.ok_or_else(|| Failure::invalid("the node", "is no memset"))?;
        Ok(upsweep_memset { value, element_size: element_size as u32, width, height, pitch })
    })
}

/// Destroys the handle. Graphs keep their copies.
#[unsafe(no_mangle)]
pub extern "C" fn upsweep_node_destroy(node: *mut upsweep_node) -> upsweep_status {
    handle::destroy(node)
}
