package org.upsweep;

import java.time.Duration;

/** A point in a {@link DeviceStream}. */
public final class Event extends Resource {
  Event(DeviceStream stream) {
    super(
        new Handle(
            (call, out) -> Api.upsweep_event_create(call.handle(stream), out),
            Api::upsweep_event_destroy));
  }

  public boolean isDone() {
    return Call.getBoolean((call, out) -> Api.upsweep_event_is_done(call.handle(this), out));
  }

  /** Waits until it has happened. */
  public void synchronize() {
    Call.run(call -> Api.upsweep_event_synchronize(call.handle(this)));
  }

  /**
   * Waits for two events of one device, and gives the time between them, or 0 if this came first.
   */
  public Duration since(Event earlier) {
    return Duration.ofNanos(
        Call.getLong(
            (call, out) ->
                Api.upsweep_event_elapsed(call.handle(earlier), call.handle(this), out)));
  }
}
