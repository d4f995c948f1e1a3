package org.upsweep;

import com.sun.jna.Native;

/**
 * The functions of upsweep.h, which a test holds this class to. Every pointer is a {@code long}, so
 * that JNA converts nothing; {@link Call} lays out what they point to.
 */
final class Api {
  static {
    Native.register("libupsweep.so.1");
  }

  private Api() {}

  static native int upsweep_abi_version();

  static native long upsweep_version();

  static native int upsweep_bzip2_create(long device, int level, long bzip2);

  static native int upsweep_bzip2_write(long bzip2, long input, long len, long output);

  static native int upsweep_bzip2_finish(long bzip2, long output);

  static native int upsweep_bzip2_destroy(long bzip2);

  static native int upsweep_compact(
      long stream, long input, long flags, long output, long count, long options);

  static native int upsweep_compact_if(
      long stream, long input, long predicate, long output, long count, long options);

  static native int upsweep_random_bits(long stream, long generator, long output);

  static native int upsweep_random_integers(
      long stream, long generator, long output, long least, long greatest);

  static native int upsweep_random_uniform(long stream, long generator, long output, int interval);

  static native int upsweep_random_normal(
      long stream, long generator, long output, double mean, double stddev);

  static native int upsweep_random_log_normal(
      long stream, long generator, long output, double mean, double stddev);

  static native int upsweep_random_poisson(
      long stream, long generator, long output, double lambda, int method);

  static native int upsweep_random_cudpp_md5(long stream, long output, int seed);

  static native int upsweep_table_create(
      long stream, long keys, long values, double space, long table);

  static native int upsweep_table_create_compacting(
      long stream, long keys, double space, long table);

  static native int upsweep_table_create_multi(
      long stream, long keys, long values, double space, long table);

  static native int upsweep_table_lookup(
      long stream, long table, long keys, long values, long missing, long found, long options);

  static native int upsweep_table_len(long table, long len);

  static native int upsweep_table_contents(long table, long buffer);

  static native int upsweep_table_destroy(long table);

  static native int upsweep_list_ranks(long stream, long successors, long head, long ranks);

  static native int upsweep_list_values(
      long stream, long successors, long head, long values, long ordered);

  static native int upsweep_map(
      long stream, long input, long other, long function, long output, long options);

  static native int upsweep_cast(long stream, long input, long output, long options);

  static native int upsweep_iota(long stream, long output, long first);

  static native int upsweep_gather(
      long stream, long input, long indices, long output, long options);

  static native int upsweep_scatter(
      long stream, long input, long indices, long output, long options);

  static native int upsweep_generator_create(
      long stream, int engine, long seed, long options, long generator);

  static native int upsweep_generator_clone(long stream, long original, long generator);

  static native int upsweep_generator_save(long generator, long saved);

  static native int upsweep_generator_restore(long stream, long saved, long len, long generator);

  static native int upsweep_generator_set_seed(long stream, long generator, long seed);

  static native int upsweep_generator_set_offset(long stream, long generator, long offset);

  static native int upsweep_generator_destroy(long generator);

  static native int upsweep_reduce(long stream, long input, long output, int op, long options);

  static native int upsweep_argmin(long stream, long keys, long index, long options);

  static native int upsweep_argmax(long stream, long keys, long index, long options);

  static native int upsweep_encode_runs(
      long stream, long keys, long runKeys, long lengths, long count, long options);

  static native int upsweep_reduce_by_key(
      long stream,
      long keys,
      long values,
      long runKeys,
      long totals,
      long count,
      int op,
      long options);

  static native int upsweep_expand_runs(
      long stream, long lengths, long items, long ranks, long count, long options);

  static native int upsweep_scan_inclusive(
      long stream, long input, long output, int op, long options);

  static native int upsweep_scan_exclusive(
      long stream, long input, long output, int op, long options);

  static native int upsweep_lower_bound(
      long stream, long keys, long needles, long places, long options);

  static native int upsweep_upper_bound(
      long stream, long keys, long needles, long places, long options);

  static native int upsweep_histogram(long stream, long bins, long counts, long options);

  static native int upsweep_sort(long stream, long keys, long values, long options);

  static native int upsweep_sort_into(
      long stream, long keys, long values, long sortedKeys, long sortedValues, long options);

  static native int upsweep_sort_indices(long stream, long keys, long indices, long options);

  static native int upsweep_sort_by(long stream, long keys, long values, long less, long options);

  static native int upsweep_sort_strings(
      long stream, long bytes, long offsets, long indices, long options);

  static native int upsweep_sort_terminated_strings(
      long stream, long bytes, byte terminator, long starts, long indices, long options);

  static native int upsweep_matrix_create(
      long stream, long width, long offsets, long columns, long values, long matrix);

  static native int upsweep_matrix_multiply(
      long stream, long alpha, long matrix, long x, long beta, long y);

  static native int upsweep_matrix_destroy(long matrix);

  static native int upsweep_split(
      long stream,
      long keys,
      long values,
      long splitKeys,
      long splitValues,
      long offsets,
      int firstBit,
      int endBit);

  static native int upsweep_split_by(
      long stream,
      long keys,
      long values,
      long splitKeys,
      long splitValues,
      long offsets,
      long bucket);

  static native int upsweep_suffix_array(long stream, long text, long suffixes);

  static native int upsweep_bwt(long stream, long text, long transformed, int order, long index);

  static native int upsweep_inverse_bwt(
      long stream, long transformed, long index, long text, int order);

  static native int upsweep_move_to_front(long stream, long input, long output);

  static native int upsweep_inverse_move_to_front(long stream, long input, long output);

  static native int upsweep_compress(
      long stream, long text, long compressed, long offsets, long words);

  static native int upsweep_decompress(
      long stream, long compressed, long offsets, long words, long text);

  static native int upsweep_solve_tridiagonal(
      long stream, long lower, long diagonal, long upper, long right, long x, long systems);

  static native int upsweep_function_create(
      long callback,
      long context,
      long release,
      long snippet,
      long parameters,
      long parameterBytes,
      long function);

  static native int upsweep_function_destroy(long function);

  static native void upsweep_bytes_free(long bytes);

  static native int upsweep_buffer_create(long stream, long bytes, long buffer);

  static native int upsweep_buffer_create_pinned(long stream, long bytes, long buffer);

  static native int upsweep_buffer_wrap(long stream, long address, long bytes, long buffer);

  static native int upsweep_buffer_destroy(long buffer);

  static native int upsweep_buffer_bytes(long buffer, long bytes);

  static native int upsweep_buffer_address(long buffer, long address);

  static native int upsweep_device_open(long name, long device);

  static native int upsweep_device_open_cpu(long threads, long device);

  static native int upsweep_device_from_context(long context, long device);

  static native int upsweep_device_destroy(long device);

  static native int upsweep_cuda_count(long count);

  static native int upsweep_device_ordinal(long device, long ordinal);

  static native int upsweep_device_name(long device, long name);

  static native int upsweep_device_context(long device, long context);

  static native int upsweep_device_synchronize(long device);

  static native int upsweep_event_create(long stream, long event);

  static native int upsweep_stream_wait_for(long stream, long event);

  static native int upsweep_event_is_done(long event, long isDone);

  static native int upsweep_event_synchronize(long event);

  static native int upsweep_event_elapsed(long earlier, long later, long nanoseconds);

  static native int upsweep_event_destroy(long event);

  static native int upsweep_capture_begin(long device, long capture);

  static native int upsweep_capture_finish(long capture, long graph);

  static native int upsweep_graph_create(long device, long graph);

  static native int upsweep_graph_clone(long original, long graph);

  static native int upsweep_graph_destroy(long graph);

  static native int upsweep_graph_add(
      long graph, long node, long after, long afterCount, long number);

  static native int upsweep_graph_add_dependency(long graph, long before, long after);

  static native int upsweep_graph_len(long graph, long len);

  static native int upsweep_graph_node(long graph, long number, long node);

  static native int upsweep_graph_dependencies(
      long graph, long number, long numbers, long room, long count);

  static native int upsweep_graph_update(long graph, long number, long node);

  static native int upsweep_graph_to_dot(long graph, long dot);

  static native int upsweep_graph_instantiate(long graph, long executable);

  static native int upsweep_executable_replay(long stream, long executable);

  static native int upsweep_executable_update(long executable, long number, long node);

  static native int upsweep_executable_cuda(long executable, long cudaGraph);

  static native int upsweep_executable_destroy(long executable);

  static native int upsweep_kernel_launch(
      long stream, long kernel, long launch, long arguments, long argumentCount);

  static native int upsweep_kernel_attribute(long kernel, long name, long value);

  static native int upsweep_kernel_set_attribute(long kernel, long name, int value);

  static native int upsweep_kernel_set_cache_preference(long kernel, int preference);

  static native int upsweep_kernel_blocks_per_multiprocessor(
      long kernel, int threads, int sharedBytes, long blocks);

  static native int upsweep_kernel_best_block_size(long kernel, int sharedBytes, long threads);

  static native int upsweep_kernel_cuda(long kernel, long function);

  static native int upsweep_kernel_destroy(long kernel);

  static native int upsweep_program_cubin(long source, int architecture, long cubin);

  static native int upsweep_program_ptx(long source, int architecture, long ptx);

  static native int upsweep_link(
      long device, long inputs, long inputCount, long options, long cubin, long log);

  static native int upsweep_module_compile(long device, long source, long module);

  static native int upsweep_module_load(
      long device, long code, long len, long options, long module);

  static native int upsweep_module_log(long module, long log);

  static native int upsweep_module_kernel(long module, long name, long kernel);

  static native int upsweep_module_global(long module, long name, long buffer);

  static native int upsweep_module_destroy(long module);

  static native int upsweep_node_create_memset(long destination, long fill, long node);

  static native int upsweep_node_create_copy(
      long source, long sourceRows, long destination, long destinationRows, long node);

  static native int upsweep_node_create_kernel(
      long kernel, long launch, long arguments, long argumentCount, long node);

  static native int upsweep_node_create_host(
      long items, long callback, long context, long release, long node);

  static native int upsweep_node_create_child(long graph, long node);

  static native int upsweep_node_create_empty(long node);

  static native int upsweep_node_kind(long node, long kind);

  static native int upsweep_node_memset(long node, long fill);

  static native int upsweep_node_destroy(long node);

  static native int upsweep_device_memory(long device, long memory);

  static native int upsweep_device_reset_peak_memory(long device);

  static native int upsweep_device_set_memory_limit(long device, long bytes);

  static native int upsweep_device_stream_priorities(
      long device, long mostUrgent, long leastUrgent);

  static native int upsweep_device_attribute(long device, long name, long value);

  static native int upsweep_device_limit(long device, long name, long value);

  static native int upsweep_device_set_limit(long device, long name, long value);

  static native int upsweep_device_cache_preference(long device, long preference);

  static native int upsweep_device_set_cache_preference(long device, int preference);

  static native int upsweep_device_bank_size(long device, long size);

  static native int upsweep_device_set_bank_size(long device, int size);

  static native int upsweep_device_can_access_peer(long device, long peer, long can);

  static native int upsweep_device_set_peer_access(long device, long peer, int enabled);

  static native int upsweep_stream_create(long device, int priority, long stream);

  static native int upsweep_stream_wrap(long device, long cudaStream, long stream);

  static native int upsweep_stream_destroy(long stream);

  static native int upsweep_stream_cuda(long stream, long cudaStream);

  static native int upsweep_stream_priority(long stream, long priority);

  static native int upsweep_stream_synchronize(long stream);

  static native int upsweep_stream_is_done(long stream, long isDone);

  static native int upsweep_stream_scratch_bytes(long stream, long bytes);

  static native int upsweep_stream_reserve_scratch(long stream, long bytes);

  static native int upsweep_stream_trim_scratch(long stream);

  static native int upsweep_stream_on_host(
      long stream, long items, long callback, long context, long release);

  static native int upsweep_stream_lend(
      long stream, long items, int writes, long callback, long context);

  static native int upsweep_copy(long stream, long source, long destination);

  static native int upsweep_copy_2d(
      long stream, long source, long sourceRows, long destination, long destinationRows);

  static native int upsweep_fill(long stream, long items, long rows, long value);

  static native long upsweep_last_error();

  static native int upsweep_last_driver_code();
}
