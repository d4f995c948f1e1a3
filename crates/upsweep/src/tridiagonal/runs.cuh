// Runs of consecutive equations, reduced to their two ends, and the tree that joins them.
// The host defines REAL.
#pragma once
#include "warp.cuh"

using Real = REAL;

// Within an ulp, and several times quicker than a division.
__forceinline__ f32 reciprocal(f32 value) {
    asm("rcp.approx.f32 %0, %0;" : "+f"(value));
    return value;
}
__forceinline__ f64 reciprocal(f64 value) {
    return 1 / value;
}

// The equation at one end of a run, once the unknowns inside the run are eliminated:
// this end + outward * (its neighbour outside the run) + across * (the other end) = right.
struct End {
    Real outward;
    Real across;
    Real right;

    // From an equation in which this end has the coefficient `pivot`.
    static __forceinline__ End of(Real pivot, Real outward, Real across, Real right) {
        Real scale = reciprocal(pivot);
        return {outward * scale, across * scale, right * scale};
    }
};

// The equations at both ends of a run, or their unknowns.
template <class T>
struct Ends {
    T first;
    T last;
};

// Joins the runs of 2^LEVELS neighbouring lanes in pairs, and remembers the way back down.
template <int LEVELS>
struct Tree {
    // Gives the end of this lane's half that the join hid, from the ends of the whole.
    struct Seam {
        Real constant;
        Real by_own_end;
        Real by_other_end;
    } seams[LEVELS];

    // Every lane gets the ends of the whole.
    __forceinline__ Ends<End> join(Ends<End> run) {
#pragma unroll
        for (int level = 0; level < LEVELS; ++level) {
            bool is_later = lane_index() >> level & 1;
            End outer = is_later ? run.last : run.first, inner = is_later ? run.first : run.last;
            End facing = shuffle_xor(inner, 1 << level);
            Real scale = reciprocal(fma(-inner.outward, facing.outward, Real(1)));
            Seam seam = {fma(-inner.outward, facing.right, inner.right) * scale,
                         -inner.across * scale, inner.outward * facing.across * scale};
            seams[level] = seam;
            End own = End::of(fma(outer.across, seam.by_own_end, Real(1)), outer.outward,
                              outer.across * seam.by_other_end,
                              fma(-outer.across, seam.constant, outer.right));
            End other = shuffle_xor(own, 1 << level);
            run = {is_later ? other : own, is_later ? own : other};
        }
        return run;
    }

    // The unknowns at the ends of this lane's run, from those at the ends of the whole.
    __forceinline__ Ends<Real> split(Ends<Real> known) const {
#pragma unroll
        for (int level = LEVELS - 1; level >= 0; --level) {
            bool is_later = lane_index() >> level & 1;
            Real own = is_later ? known.last : known.first;
            Real other = is_later ? known.first : known.last;
            Seam seam = seams[level];
            Real inner = fma(seam.by_own_end, own, fma(seam.by_other_end, other, seam.constant));
            known = {is_later ? inner : own, is_later ? own : inner};
        }
        return known;
    }
};

// The unknowns at the ends of a run that has no neighbours.
__forceinline__ Ends<Real> solve_alone(Ends<End> run) {
    Real scale = reciprocal(fma(-run.first.across, run.last.across, Real(1)));
    return {fma(-run.first.across, run.last.right, run.first.right) * scale,
            fma(-run.last.across, run.first.right, run.last.right) * scale};
}
