/* Prints the statuses, words and uniforms of random call sequences. Linked with NVIDIA's libcurand,
 * it must print the same when the loader gives it ours.
 *
 * Its argument multiplies the number of sequences. With -DON_GPU it uses device generators. */
#include <curand.h>
#include <math.h>

#include "../../shared/tests/testing.h"

/* Past one turn of Philox's lanes. */
enum { MOST_VALUES = 270000, CALLS = 24 };

#ifdef ON_GPU
#define CREATE curandCreateGenerator
#else
#define CREATE curandCreateGeneratorHost
#endif

#define PICK(choices) (choices)[below(sizeof(choices) / sizeof *(choices))]
#define SHOW(call) show(#call, (call))

typedef struct {
    curandGenerator_t handle;
    curandRngType_t type;
    unsigned dimensions;
    /* Whether it has one of the two things that differ by design. */
    int is_scrambled, is_fitted_to_card;
} Generator;

static uint64_t random_state;
static void* output;

static uint64_t below(uint64_t bound) {
    return next_random(&random_state) % bound;
}

static int show(const char* call, curandStatus_t status) {
    printf("%.*s %d\n", (int)strcspn(call, "("), call, status);
    return status == CURAND_STATUS_SUCCESS;
}

/* FNV-1a, over words. */
static uint64_t digest(const void* items, size_t bytes) {
    uint64_t hash = 0xCBF29CE484222325u;
    for (size_t index = 0; index < bytes / 4; index++)
        hash = (hash ^ ((const uint32_t*)items)[index]) * 0x100000001B3u;
    return hash;
}

static void show_values(const Generator* generator, size_t bytes) {
    static uint32_t words[2 * MOST_VALUES];
    if (bytes == 0 || generator->is_scrambled || generator->is_fitted_to_card) return;
    transfer(words, output, bytes);
    printf("  %08x ... %016llx\n", words[0], (unsigned long long)digest(words, bytes));
}

static size_t any_length(const Generator* generator) {
    const size_t bounds[] = {1, 5, 5, 9, 600, 9000, 9000, MOST_VALUES};
    const size_t n = below(PICK(bounds));
    return below(4) ? n - n % generator->dimensions : n;
}

static double any_lambda(void) {
    const double lambdas[] = {-1, 0, 0.5, 3, 20, 100, 1500, 3000, 9000, 4e5, 4.1e5, INFINITY};
    return PICK(lambdas);
}

/* Normals and Poisson values differ in rounding, but later words show that they used as many. */
static void generate(const Generator* generator) {
    const curandGenerator_t g = generator->handle;
    const size_t n = any_length(generator);
    const double stddevs[] = {1, 2.5, 0, -1, NAN}, stddev = PICK(stddevs);
    const double lambda = any_lambda();
    printf("%zu: ", n);
    switch (below(12)) {
    case 0:
    case 1:
    case 2:
        if (SHOW(curandGenerate(g, output, n))) show_values(generator, 4 * n);
        break;
    case 3:
        if (SHOW(curandGenerateLongLong(g, output, n))) show_values(generator, 8 * n);
        break;
    case 4:
    case 5:
        if (SHOW(curandGenerateUniform(g, output, n))) show_values(generator, 4 * n);
        break;
    case 6:
        if (SHOW(curandGenerateUniformDouble(g, output, n))) show_values(generator, 8 * n);
        break;
    case 7:
        SHOW(curandGenerateNormal(g, output, n, 1, stddev));
        break;
    case 8:
        SHOW(curandGenerateNormalDouble(g, output, n, 1, stddev));
        break;
    case 9:
        SHOW(curandGenerateLogNormal(g, output, n, 1, stddev));
        break;
    case 10:
        SHOW(curandGenerateLogNormalDouble(g, output, n, 1, stddev));
        break;
    default:
        printf("%g: ", lambda);
        SHOW(curandGeneratePoisson(g, output, n, lambda));
    }
}

/* Whether cuRAND can change to `ordering` and not crash, or write zeros or nothing. */
static int can_reorder(const Generator* generator, int ordering) {
#ifdef ON_GPU
    if (generator->type == CURAND_RNG_PSEUDO_MTGP32) return 0;
#endif
    return generator->type != CURAND_RNG_TEST ||
           (ordering >= CURAND_ORDERING_PSEUDO_BEST && ordering <= CURAND_ORDERING_PSEUDO_LEGACY);
}

static void configure(Generator* generator) {
    const curandGenerator_t g = generator->handle;
    const uint64_t seeds[] = {0, 1, 1234, next_random(&random_state)};
    const uint64_t offsets[] = {0, 0, 1, 2, 7, below(1 << 20), below(1ull << 40)};
    const unsigned dimensions[] = {0, 1, 2, 3, 50, 20001};
    const int orderings[] = {7, 100, 101, 101, 102, 103, 104, 201};
    const uint64_t seed = PICK(seeds), offset = PICK(offsets);
    const unsigned count = PICK(dimensions);
    const int ordering = PICK(orderings);
    switch (below(7)) {
    case 0:
    case 1:
        printf("%llu: ", (unsigned long long)seed);
        SHOW(curandSetPseudoRandomGeneratorSeed(g, seed));
        break;
    case 2:
        printf("%llu: ", (unsigned long long)offset);
        SHOW(curandSetGeneratorOffset(g, offset));
        break;
    case 3:
        if (!can_reorder(generator, ordering)) break;
        printf("%d: ", ordering);
        if (SHOW(curandSetGeneratorOrdering(g, ordering)))
            generator->is_fitted_to_card = ordering == CURAND_ORDERING_PSEUDO_DYNAMIC ||
                                           (ordering == CURAND_ORDERING_PSEUDO_BEST &&
                                            generator->type == CURAND_RNG_PSEUDO_MT19937);
        break;
    case 4:
        printf("%u: ", count);
        if (SHOW(curandSetQuasiRandomGeneratorDimensions(g, count))) generator->dimensions = count;
        break;
    case 5:
        SHOW(curandGenerateSeeds(g));
        break;
    default:
        SHOW(curandSetStream(g, NULL));
    }
}

/* One call in `setter_odds` is a setter. */
static void run_sequence(curandRngType_t type, int number, int setter_odds) {
    /* Method 11 can crash cuRAND where there is a GPU, so own.c tests it. */
    const int methods[] = {0, 5, 9, 9, 9, 13};
    Generator generator = {NULL, type, 1, type == 202 || type == 204, 0};
    random_state = 1000003u * type + number;
    printf("type %d, sequence %d\n", type, number);
    if (!SHOW(CREATE(&generator.handle, type))) return;
    if (type == CURAND_RNG_PSEUDO_MTGP32 && number % 4 == 3)
        SHOW(curandSetGeneratorOrdering(generator.handle, CURAND_ORDERING_PSEUDO_LEGACY));
    for (int call = 0; call < CALLS; call++) {
        if (below(setter_odds))
            generate(&generator);
        else
            configure(&generator);
    }
    /* It comes last, because the words that it uses up depend on the algorithm. */
    const int method = PICK(methods);
    const size_t n = any_length(&generator) % 1000;
    const double lambda = any_lambda();
    printf("%zu, %g, %d: ", n, lambda, method);
    SHOW(curandGeneratePoissonMethod(generator.handle, output, n, lambda, method));
    SHOW(curandDestroyGenerator(generator.handle));
}

static void show_the_rest(void) {
    curandGenerator_t generator;
    curandDiscreteDistribution_t distribution;
    curandDirectionVectors32_t* narrow;
    curandDirectionVectors64_t* wide;
    int number;
    if (SHOW(curandGetVersion(&number))) printf("  %d\n", number);
    for (int property = -1; property < 4; property++)
        if (SHOW(curandGetProperty(property, &number))) printf("  %d\n", number);
    for (int set = 100; set < 106; set++) {
        if (SHOW(curandGetDirectionVectors32(&narrow, set)) && set == 101)
            printf("  %llx\n", (unsigned long long)digest(narrow, 20000 * sizeof *narrow));
        if (SHOW(curandGetDirectionVectors64(&wide, set)) && set == 103)
            printf("  %llx\n", (unsigned long long)digest(wide, 20000 * sizeof *wide));
    }
    SHOW(curandCreateGeneratorHost(NULL, CURAND_RNG_PSEUDO_DEFAULT));
    SHOW(curandGenerate(NULL, output, 1));
    SHOW(curandGenerateUniform(NULL, output, 0));
    SHOW(curandSetPseudoRandomGeneratorSeed(NULL, 1));
    SHOW(curandDestroyGenerator(NULL));
    SHOW(curandDestroyDistribution(NULL));
    if (SHOW(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT)))
        SHOW(curandDestroyGenerator(generator));
    for (int lambda = -3; lambda <= 3; lambda += 3)
        if (SHOW(curandCreatePoissonDistribution(lambda, &distribution)))
            SHOW(curandDestroyDistribution(distribution));
}

int main(int count, char** arguments) {
    /* On the host, cuRAND takes seconds to seed MT19937, and about one for MRG32k3a. */
    const struct {
        int type, sequences, setter_odds;
    } plans[] = {{0, 4, 3},   {7, 1, 3},    {100, 2, 3},  {101, 12, 3}, {121, 1, 4},
                 {141, 8, 3}, {142, 1, 12}, {161, 40, 3}, {200, 2, 3},  {201, 8, 3},
                 {202, 2, 3}, {203, 8, 3},  {204, 2, 3}};
    const int scale = count > 1 ? atoi(arguments[1]) : 1;
    output = allocate(MOST_VALUES * sizeof(double));
    for (size_t index = 0; index < sizeof plans / sizeof *plans; index++)
        for (int number = 0; number < scale * plans[index].sequences; number++)
            run_sequence(plans[index].type, number, plans[index].setter_odds);
    show_the_rest();
    release(output);
}
