// The sorts and multisplit, against std::stable_sort.
#include <cmath>

#include "support.hpp"

// The indices of `ranks`, in their stable order.
template <class T>
Words order_of(const std::vector<T>& ranks) {
    Words order = indices(ranks.size());
    std::stable_sort(order.begin(), order.end(),
                     [&](unsigned a, unsigned b) { return ranks[a] < ranks[b]; });
    return order;
}

template <class T>
void test_sort(CUDPPDatatype type) {
    const unsigned backward = CUDPP_OPTION_BACKWARD, keys_only = CUDPP_OPTION_KEYS_ONLY;
    for (size_t n : LENGTHS) {
        const std::vector<T> items = random_items<T>(n, -100, 200);
        const Words ascending = order_of(items), descending(ascending.rbegin(), ascending.rend());
        for (unsigned options : {0u, backward, keys_only, backward | keys_only}) {
            const Words& order = options & backward ? descending : ascending;
            Array<T> keys(items), merged_keys(items), lone_keys(items);
            Array<unsigned> values(indices(n)), merged_values(indices(n));
            OK(cudppRadixSort(Plan(CUDPP_SORT_RADIX, type, options), keys.data, values.data, n));
            CHECK(values.read() == (options & keys_only ? indices(n) : order));

            Plan merge(CUDPP_SORT_MERGE, type, options);
            OK(cudppMergeSort(merge, merged_keys.data, merged_values.data, n));
            OK(cudppMergeSort(merge, lone_keys.data, nullptr, n));
            CHECK(merged_values.read() == order);
            for (const Array<T>* sorted : {&keys, &merged_keys, &lone_keys})
                CHECK(sorted->read() == gathered(items, order));
        }
    }
}

void test_float_order() {
    Array<float> keys({NAN, 0.0f, INFINITY, -0.0f, -NAN, -1.0f});
    Array<unsigned> values(indices(6));
    OK(cudppRadixSort(Plan(CUDPP_SORT_RADIX, CUDPP_FLOAT), keys.data, values.data, 6));
    CHECK(values.read() == Words({4, 5, 3, 1, 2, 0}));
}

// Strings of few characters, so that many are equal or prefixes. The last is not sorted.
template <class T>
struct Strings {
    std::vector<T> text;
    std::vector<std::vector<T>> strings;
    Words starts;

    Strings(size_t n, const std::vector<T>& characters, const std::vector<T>& ends) {
        for (size_t index = 0; index <= n; index++) {
            std::vector<T> string(random_word() % 6);
            for (T& character : string)
                character = characters[random_word() % characters.size()];
            string.push_back(ends[random_word() % ends.size()]);
            if (index < n) starts.push_back(text.size()), strings.push_back(string);
            text.insert(text.end(), string.begin(), string.end());
        }
    }

    Words sorted_starts() const { return gathered(starts, order_of(strings)); }
};

void test_strings(size_t n, unsigned char terminator) {
    const Strings<unsigned char> strings(n, {'a', 'z', 200}, {terminator});
    Array<unsigned char> bytes(strings.text);
    Array<unsigned> starts(strings.starts);
    Plan plan(CUDPP_SORT_STRING, CUDPP_DATATYPE_INVALID);
    // The second time, the addresses no longer ascend.
    for (int round = 0; round < 2; round++) {
        OK(cudppStringSort(plan, bytes.data, starts.data, terminator, n, bytes.n));
        CHECK(starts.read() == strings.sorted_starts());
    }
    if (n == 0) return;
    starts.n = 1;
    const unsigned outside = bytes.n + 1;
    transfer(starts.data, &outside, sizeof outside);
    CHECK(cudppStringSort(plan, bytes.data, starts.data, terminator, n, bytes.n) ==
          CUDPP_ERROR_ILLEGAL_CONFIGURATION);
}

void test_aligned_strings(size_t n) {
    const Strings<unsigned> strings(n, {0x61626364, 0x61626401, 0xF0000001},
                                    {0, 0x00006100, 0x61626300, 0xF1000000});
    Array<unsigned> words(strings.text), starts(strings.starts),
        keys(gathered(strings.text, strings.starts));
    OK(cudppStringSortAligned(Plan(CUDPP_SORT_STRING, CUDPP_UINT), keys.data, starts.data,
                              words.data, n, words.n));
    CHECK(starts.read() == strings.sorted_starts());
    CHECK(keys.read() == gathered(strings.text, strings.sorted_starts()));
}

void test_multisplit(size_t n, CUDPPBucketMapper mapper, size_t count, unsigned options) {
    const Words items = random_items<unsigned>(n, 0, 1ull << 32);
    const int bits = std::ceil(std::log2(count));
    Words buckets;
    for (uint64_t key : items)
        buckets.push_back(mapper == CUDPP_LSB_BUCKET_MAPPER ? key % (1ull << bits) % count
                          : mapper == CUDPP_MSB_BUCKET_MAPPER
                              ? (key >> (32 - bits)) % count
                              : key % n / ((n + count - 1) / count));
    Array<unsigned> keys(items), values(indices(n));
    Plan plan({CUDPP_MULTISPLIT, CUDPP_OPERATOR_INVALID, CUDPP_UINT, options, mapper});
    OK(options
           ? cudppMultiSplit(plan, keys.data, values.data, n, count)
           : cudppMultiSplitCustomBucketMapper(plan, keys.data, values.data, n, count, nullptr));
    const Words order = order_of(buckets);
    CHECK(keys.read() == gathered(items, order));
    CHECK(values.read() == (options ? order : indices(n)));
}

int main() {
    FOR_EVERY_TYPE(test_sort);
    test_float_order();
    for (size_t n : LENGTHS) {
        test_strings(n, 0);
        test_strings(n, 'm');
        test_aligned_strings(n);
        for (int mapper = 0; mapper < CUDPP_CUSTOM_BUCKET_MAPPER; mapper++)
            for (size_t count : {1, 2, 3, 13, 32, 200, 5000})
                for (unsigned options : {0, +CUDPP_OPTION_KEY_VALUE_PAIRS})
                    test_multisplit(n, CUDPPBucketMapper(mapper), count, options);
    }
}
