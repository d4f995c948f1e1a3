// The quick way, without pivoting: runs of consecutive equations, reduced to their two ends, and
// the tree that joins them. The host defines ROWS.
#pragma once
#include "real.cuh"
#include "warp.cuh"

// The equation at one end of a run, once the unknowns inside the run are eliminated:
// this end + outward * (its neighbour outside the run) + across * (the other end) = right.
struct End {
    Real outward;
    Real across;
    Real right;

    // From an equation in which this end has the coefficient `1 / scale`.
    static __forceinline__ End of(Real scale, Real outward, Real across, Real right) {
        return {outward * scale, across * scale, right * scale};
    }
};

// A thread's equations. Row `i` says: x[i] + by_first[i] x[0] + by_next[i] x[i + 1] = right[i].
struct Elimination {
    Real by_first[ROWS];
    Real by_next[ROWS];
    Real right[ROWS];

    // Takes the equations from `next()`, in order.
    template <class Next>
    __forceinline__ Ends<End> eliminate(Next next) {
        Equation first = next();
        // Row 0 says that x[0] is itself.
        by_first[0] = -1, by_next[0] = 0, right[0] = 0;
        // The first equation's term in the unknown that is eliminated next.
        Real coupling = first.upper;
#pragma unroll
        for (int i = 1; i < ROWS; ++i) {
            Equation row = next();
            Real scale = reciprocal(fma(-row.lower, by_next[i - 1], row.diagonal));
            by_first[i] = -row.lower * by_first[i - 1] * scale;
            by_next[i] = row.upper * scale;
            right[i] = fma(-row.lower, right[i - 1], row.right) * scale;
            if (i == ROWS - 1) break;
            first.diagonal = fma(-coupling, by_first[i], first.diagonal);
            first.right = fma(-coupling, right[i], first.right);
            coupling *= -by_next[i];
        }
        return {End::of(reciprocal(first.diagonal), first.lower, coupling, first.right),
                {by_next[ROWS - 1], by_first[ROWS - 1], right[ROWS - 1]}};
    }

    // Writes the unknowns, and says whether all are finite.
    __forceinline__ bool substitute(Ends<Real> known, Real* unknowns) const {
        Real unknown = unknowns[ROWS - 1] = known.last;
        unknowns[0] = known.first;
#pragma unroll
        for (int i = ROWS - 2; i > 0; --i) {
            unknown = fma(-by_next[i], unknown, fma(-by_first[i], known.first, right[i]));
            unknowns[i] = unknown;
        }
        // Whatever is not finite has spread to the last one computed.
        return isfinite(unknown);
    }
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
            Real scale = reciprocal_of_normal(fma(-inner.outward, facing.outward, Real(1)));
            Seam seam = {fma(-inner.outward, facing.right, inner.right) * scale,
                         -inner.across * scale, inner.outward * facing.across * scale};
            seams[level] = seam;
            End own = End::of(reciprocal_of_normal(fma(outer.across, seam.by_own_end, Real(1))),
                              outer.outward, outer.across * seam.by_other_end,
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
    Real scale = reciprocal_of_normal(fma(-run.first.across, run.last.across, Real(1)));
    return {fma(-run.first.across, run.last.right, run.first.right) * scale,
            fma(-run.last.across, run.first.right, run.last.right) * scale};
}
