package org.upsweep;

import java.lang.reflect.UndeclaredThrowableException;

/** Carries an exception from code on any thread to the call that is waiting for that code. */
final class Failure {
  private volatile Throwable first;
  private volatile boolean callReturned;

  /** Runs {@code code}, unless the call is already lost. It never throws. */
  void attempt(Runnable code) {
    if (first != null && !callReturned) {
      return;
    }
    try {
      code.run();
    } catch (Throwable error) {
      report(error);
    }
  }

  private synchronized void report(Throwable error) {
    if (first == null) {
      first = error;
      // In a graph's replay, the call that gave the code has long returned.
      if (callReturned) {
        reportUncaught(error);
      }
    }
  }

  static void reportUncaught(Throwable error) {
    Thread thread = Thread.currentThread();
    thread.getUncaughtExceptionHandler().uncaughtException(thread, error);
  }

  /** Ends the call. */
  void rethrow() {
    callReturned = true;
    if (first instanceof RuntimeException error) {
      throw error;
    } else if (first instanceof Error error) {
      throw error;
    } else if (first != null) {
      throw new UndeclaredThrowableException(first);
    }
  }
}
