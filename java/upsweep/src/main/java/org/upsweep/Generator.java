package org.upsweep;

import java.util.Objects;

/**
 * A stream of random numbers, with its state on one device. The numbers are cuRAND's, with the same
 * bits on every device and in every release. One call at a time may use it.
 */
public final class Generator extends Resource {
  /** A generator's algorithm. */
  public enum Engine {
    /** Philox4x32-10: the one to choose unless old results must be matched. */
    PHILOX,
    /** cuRAND's default. */
    XORWOW,
    MRG32K3A,
    /** The Mersenne Twister for graphics processors. It has no offset. */
    MTGP32,
    /** The Mersenne Twister. It has no offset, and is slow to seed. */
    MT19937,
    /** Sobol's quasi-random points. */
    SOBOL32,
    SOBOL64,
    /** Sobol's points under a scramble that the seed chooses. */
    SCRAMBLED_SOBOL32,
    SCRAMBLED_SOBOL64
  }

  /** Sets one up on the stream's device. */
  public Generator(DeviceStream stream, Engine engine, long seed) {
    this(stream, engine, seed, new GeneratorOptions());
  }

  public Generator(DeviceStream stream, Engine engine, long seed, GeneratorOptions options) {
    this(
        (call, out) ->
            Api.upsweep_generator_create(
                call.handle(stream), engine.ordinal(), seed, options.pass(call), out));
  }

  private Generator(Call.Query create) {
    super(new Handle(create, Api::upsweep_generator_destroy));
  }

  /** A generator that goes on from where {@link #save} was called. */
  public static Generator restore(DeviceStream stream, byte[] saved) {
    return new Generator(
        (call, out) ->
            Api.upsweep_generator_restore(
                call.handle(stream), call.bytes(saved), saved.length, out));
  }

  /** Fills {@code output} with the words that CUDPP's {@code cudppRand} gives for its length. */
  public static void cudppMd5(DeviceStream stream, Items<Integer> output, int seed) {
    Call.run(
        call ->
            Api.upsweep_random_cudpp_md5(
                call.handle(stream), output.pass(call, Access.RECEIVE), seed));
  }

  /** Fills {@code output} with the next numbers. */
  public void fill(DeviceStream stream, Items<?> output, Distribution distribution) {
    Objects.requireNonNull(distribution);
    Call.run(
        call -> {
          long queue = call.handle(stream);
          long self = call.handle(this);
          long items = output.pass(call, Access.RECEIVE);
          if (distribution instanceof Distribution.Integers range) {
            long least = call.item(output.type, range.least());
            return Api.upsweep_random_integers(
                queue, self, items, least, call.item(output.type, range.greatest()));
          } else if (distribution instanceof Distribution.Uniform uniform) {
            return Api.upsweep_random_uniform(queue, self, items, uniform.interval().ordinal());
          } else if (distribution instanceof Distribution.Normal normal) {
            return Api.upsweep_random_normal(queue, self, items, normal.mean(), normal.stddev());
          } else if (distribution instanceof Distribution.LogNormal normal) {
            return Api.upsweep_random_log_normal(
                queue, self, items, normal.mean(), normal.stddev());
          } else if (distribution instanceof Distribution.Poisson poisson) {
            return Api.upsweep_random_poisson(
                queue, self, items, poisson.lambda(), poisson.method().ordinal());
          }
          return Api.upsweep_random_bits(queue, self, items);
        });
  }

  /** Starts the numbers of {@code seed}, at the generator's offset. */
  public void setSeed(DeviceStream stream, long seed) {
    Call.run(call -> Api.upsweep_generator_set_seed(call.handle(stream), call.handle(this), seed));
  }

  /** Starts the numbers again, at another {@link GeneratorOptions#offset}. */
  public void setOffset(DeviceStream stream, long offset) {
    Call.run(
        call -> Api.upsweep_generator_set_offset(call.handle(stream), call.handle(this), offset));
  }

  /** A second generator that goes on from here, on the stream's device. */
  public Generator copy(DeviceStream stream) {
    return new Generator(
        (call, out) -> Api.upsweep_generator_clone(call.handle(stream), call.handle(this), out));
  }

  /** Waits, and gives the state as bytes that every device and every later release can restore. */
  public byte[] save() {
    return Call.getBytes((call, out) -> Api.upsweep_generator_save(call.handle(this), out));
  }

  /**
   * Writes to {@code choices} the index of one item of each segment, each as likely as its weight,
   * a float. Only the {@code topK} heaviest are kept, and of those only as many as make up the
   * share {@code topP} of their weight; {@link Long#MAX_VALUE} and 1 keep all. A weight that is
   * negative, infinite or NaN is invalid data, and so is a segment without weight. {@link Option}s:
   * length, segments.
   */
  public void choose(
      DeviceStream stream,
      Items<?> weights,
      long topK,
      double topP,
      Items<?> choices,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_random_choose(
                call.handle(stream),
                call.handle(this),
                call.input(weights),
                Call.size("topK", topK),
                topP,
                call.output(choices),
                Option.pass(call, choices, options)));
  }

  /** Like {@link #choose}, with a number from 0 to 1 for each segment in place of a generator. */
  public static void chooseWith(
      DeviceStream stream,
      Items<?> weights,
      Items<Double> uniforms,
      long topK,
      double topP,
      Items<?> choices,
      Option... options) {
    Call.run(
        call ->
            Api.upsweep_choose_with(
                call.handle(stream),
                call.input(weights),
                call.input(uniforms),
                Call.size("topK", topK),
                topP,
                call.output(choices),
                Option.pass(call, choices, options)));
  }
}
