// A tile's step with partial pivoting, while its equations are still in shared memory.
#pragma once
#include "tile.cuh"

// A thread's equations. The formula of each inner unknown takes the place of the next one's row.
class PivotedRun {
    Real* ties[4];
    Real rights[ROWS];

  public:
    __forceinline__ Relation eliminate(Reader next, Pivoting pivoting) {
#pragma unroll
        for (int i = 0; i < 4; ++i)
            ties[i] = next.arrays[i];
        Equation first = equilibrated(next()), second = equilibrated(next());
        Relation so_far = {{{{first.lower, first.diagonal, first.upper, 0}, first.right},
                            {{0, second.lower, second.diagonal, second.upper}, second.right}}};
#pragma unroll
        for (int row = 2; row < ROWS; ++row) {
            Equation added = equilibrated(next());
            auto widened = [](Row<4> own) {
                return Row<5>{{own.by[0], own.by[1], own.by[2], own.by[3], 0}, own.right};
            };
            Row<5> rows[] = {widened(so_far.rows[0]),
                             widened(so_far.rows[1]),
                             {{0, 0, added.lower, added.diagonal, added.upper}, added.right}};
            Row<4> formula = pivoting.eliminate<2>(rows, so_far.rows);
#pragma unroll
            for (int i = 0; i < 4; ++i)
                ties[i][row] = formula.by[i];
            rights[row] = formula.right;
        }
        return so_far;
    }

    // Writes the unknowns over the right-hand sides, and says whether all are finite.
    __forceinline__ bool substitute(Ends<Boundary> known) const {
        Real* unknowns = ties[RIGHT];
        Boundary latest = known.last;
#pragma unroll
        for (int row = ROWS - 1; row >= 2; --row) {
            Row<4> formula = {{ties[0][row], ties[1][row], ties[3][row], ties[2][row]},
                              rights[row]};
            unknowns[row] = latest.before;
            // The term that is known last is added last.
            latest = {formula.evaluate(
                          {known.first.before, known.first.after, latest.after, latest.before}),
                      latest.before};
        }
        unknowns[1] = latest.before;
        unknowns[0] = known.first.after;
        // Whatever is not finite has spread to the last one computed.
        return isfinite(latest.before);
    }
};

// Says whether this thread's unknowns, if the step gives any, are finite. The whole block calls it.
__forceinline__ bool step_with_pivoting(const Arguments& arguments) {
    Step step = arguments.step;
    Pivoting pivoting = step == SOLVE ? Pivoting::giving_up() : Pivoting::going_on();
    WarpShare share(arguments);
    PivotedRun run;
    RelationTree<THREADS>& tree = dynamic_shared<SharedMemory>().tree;
    tree.put(threadIdx.x, run.eliminate(share.reader(), pivoting));
    Relation relation = tree.join(THREADS, pivoting);
    if (step == REDUCE) {
        store_node(arguments, relation, true);
        return true;
    }

    Ends<Boundary> whole =
        step == SOLVE ? relation.solve_alone(pivoting) : arguments.nodes[blockIdx.x].ends;
    tree.split(THREADS, whole);
    bool is_finite = run.substitute(tree.ends_of(threadIdx.x, THREADS, whole));
    share.store_solution();
    return is_finite;
}
