package org.upsweep;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;

/**
 * Closes, last first, every buffer and {@link Resource} that this thread makes while it is the
 * innermost open scope.
 *
 * <pre>{@code
 * try (Scope scope = new Scope()) {
 *   DeviceBuffer<Integer> temporary = stream.zeros(Type.I32, n);
 *   return scope.detach(stream.zeros(Type.I32, n));
 * }
 * }</pre>
 */
public final class Scope implements AutoCloseable {
  private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();

  private final Scope outer = innermost();
  private final Deque<AutoCloseable> members = new ArrayDeque<>();
  private volatile boolean closed;

  public Scope() {
    INNERMOST.set(this);
  }

  /** Scopes may be closed in any order and by any thread, so closed ones are dropped here. */
  private static Scope innermost() {
    Scope scope = INNERMOST.get();
    while (scope != null && scope.closed) {
      scope = scope.outer;
      INNERMOST.set(scope);
    }
    return scope;
  }

  static void enrol(AutoCloseable object) {
    Scope scope = innermost();
    if (scope != null) {
      scope.attach(object);
    }
  }

  /** Takes an object out of the scope that it was just made in. */
  static <T extends AutoCloseable> T exempt(T object) {
    Scope scope = innermost();
    return scope == null ? object : scope.detach(object);
  }

  /** Makes this scope close {@code object}, which need not be Upsweep's. */
  public synchronized <T extends AutoCloseable> T attach(T object) {
    if (closed) {
      throw new IllegalStateException("the scope is closed");
    }
    members.push(Objects.requireNonNull(object));
    return object;
  }

  /** Lets {@code object} outlive this scope. No outer scope takes it over. */
  public synchronized <T extends AutoCloseable> T detach(T object) {
    members.removeIf(member -> member == object);
    return object;
  }

  /** Closes every member, even if one throws. */
  @Override
  public synchronized void close() {
    closed = true;
    RuntimeException failure = null;
    while (!members.isEmpty()) {
      try {
        members.pop().close();
      } catch (Exception error) {
        if (failure == null) {
          failure = new IllegalStateException("a member of the scope failed to close", error);
        } else {
          failure.addSuppressed(error);
        }
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
