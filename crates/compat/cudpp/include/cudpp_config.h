/* CUDPP's build writes its settings to a file of this name, which some programs include. Upsweep's
 * libraries have none. */
