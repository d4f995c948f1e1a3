package org.upsweep;

import java.lang.ref.Cleaner;
import java.lang.ref.WeakReference;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/**
 * Owns a native object, and destroys it when closed or collected. The library never reuses an id,
 * and holds an object through each call, so a stale id or a racing close needs no lock here.
 */
final class Handle {
  private static final Cleaner CLEANER = Cleaner.create();
  private static final Set<Destructor> OPEN = ConcurrentHashMap.newKeySet();
  private static final AtomicLong OPEN_BYTES = new AtomicLong();

  /** The collector does not see native memory, so it is called in when this much is open. */
  private static volatile long collectAtBytes = Runtime.getRuntime().maxMemory();

  final long id;
  private final Destructor destructor;
  private final Cleaner.Cleanable cleanable;

  Handle(Call.Query create, LongConsumer destroy) {
    this(Call.getLong(create), destroy, 0);
  }

  Handle(long id, LongConsumer destroy, long hostBytes) {
    this.id = id;
    destructor = new Destructor(this, destroy, hostBytes);
    cleanable = CLEANER.register(this, destructor);
    OPEN.add(destructor);
    if (OPEN_BYTES.addAndGet(hostBytes) > collectAtBytes) {
      collect();
    }
  }

  /** Destroys, before it returns, every object that is no longer reachable. */
  static void collect() {
    System.gc();
    OPEN.stream().filter(destructor -> destructor.refersTo(null)).forEach(Destructor::run);
    collectAtBytes = Math.max(Runtime.getRuntime().maxMemory(), 2 * OPEN_BYTES.get());
  }

  void close() {
    cleanable.clean();
  }

  boolean isClosed() {
    return destructor.closed;
  }

  private static final class Destructor extends WeakReference<Handle> implements Runnable {
    private final long id;
    private final LongConsumer destroy;
    private final long hostBytes;
    private volatile boolean closed;

    Destructor(Handle handle, LongConsumer destroy, long hostBytes) {
      super(handle);
      this.id = handle.id;
      this.destroy = destroy;
      this.hostBytes = hostBytes;
    }

    /** Synchronized, so that {@code collect} waits for a cleaner that came first. */
    @Override
    public synchronized void run() {
      if (!closed) {
        closed = true;
        destroy.accept(id);
        OPEN_BYTES.addAndGet(-hostBytes);
        OPEN.remove(this);
      }
    }
  }
}
