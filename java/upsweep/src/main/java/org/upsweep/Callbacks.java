package org.upsweep;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.CallbackThreadInitializer;
import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Lets the library call Java. Three entry points live as long as the class, and find their target
 * by the context's number, so native code never holds a stub that could be collected.
 */
final class Callbacks {
  /** Takes the addresses of up to two operands and of a result. It must not throw. */
  interface Target {
    void call(long a, long b, long result);

    default void released() {}
  }

  interface Item extends Callback {
    void invoke(long context, long a, long b, long result);
  }

  interface Host extends Callback {
    void invoke(long context, long items);
  }

  interface Release extends Callback {
    void invoke(long context);
  }

  private static final Map<Long, Target> TARGETS = new ConcurrentHashMap<>();
  private static final AtomicLong CONTEXTS = new AtomicLong();

  private static final Item ON_ITEM =
      (context, a, b, result) -> TARGETS.get(context).call(a, b, result);
  private static final Host ON_HOST = (context, items) -> TARGETS.get(context).call(items, 0, 0);
  private static final Release ON_RELEASE = Callbacks::release;

  static final long ITEM = address(ON_ITEM);
  static final long HOST = address(ON_HOST);
  static final long RELEASE = address(ON_RELEASE);

  private Callbacks() {}

  private static long address(Callback callback) {
    // Native threads stay attached, as daemons: attaching costs a hundred calls' time.
    Native.setCallbackThreadInitializer(
        callback, new CallbackThreadInitializer(true, false, "upsweep"));
    return Pointer.nativeValue(CallbackReference.getFunctionPointer(callback));
  }

  /** Gives the context, which holds {@code target} until it is released. */
  static long register(Target target) {
    long context = CONTEXTS.incrementAndGet();
    TARGETS.put(context, target);
    return context;
  }

  static void release(long context) {
    TARGETS.remove(context).released();
  }
}
