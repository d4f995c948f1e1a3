// The text transforms and the random words, against plain loops and CUDPP's known answers.
#include "support.hpp"

void test_transforms(size_t n) {
    const Bytes text = random_items<unsigned char>(n, 254, 4);
    Words suffixes = indices(n);
    std::sort(suffixes.begin(), suffixes.end(), [&](unsigned a, unsigned b) {
        return std::lexicographical_compare(&text[a], text.data() + n, &text[b], text.data() + n);
    });
    Bytes transformed, positions, list(256);
    std::iota(list.begin(), list.end(), 0);
    for (unsigned start : suffixes) {
        transformed.push_back(text[(start + n - 1) % n]);
        const auto found = std::find(list.begin(), list.end(), transformed.back());
        positions.push_back(found - list.begin());
        std::rotate(list.begin(), found, found + 1);
    }
    const int row = std::find(suffixes.begin(), suffixes.end(), 0u) - suffixes.begin();

    Array<unsigned char> in(text), out(n);
    Array<unsigned> words(n + 1);
    Array<int> index(1);
    OK(cudppSuffixArray(Plan(CUDPP_SA, CUDPP_UCHAR), in.data, words.data, n));
    suffixes.insert(suffixes.begin(), n + 1);
    CHECK(words.read() == suffixes);
    OK(cudppBurrowsWheelerTransform(Plan(CUDPP_BWT, CUDPP_UCHAR), in.data, out.data, index.data,
                                    n));
    CHECK(out.read() == transformed && index.read()[0] == row);
    OK(cudppMoveToFrontTransform(Plan(CUDPP_MTF, CUDPP_UCHAR), out.data, out.data, n));
    CHECK(out.read() == positions);

    const size_t blocks = (n + 4095) / 4096;
    Array<unsigned> histogram(256), offsets(blocks), size(1), codes(1537 * blocks);
    OK(cudppCompress(Plan(CUDPP_COMPRESS, CUDPP_UCHAR), in.data, index.data, nullptr,
                     histogram.data, offsets.data, size.data, codes.data, n));
    Words counts(256);
    for (unsigned char position : positions)
        counts[position]++;
    CHECK(histogram.read() == counts && index.read()[0] == row);
    const Words stream = codes.read();
    unsigned end = 0;
    for (unsigned offset : offsets.read()) {
        CHECK(offset == end);
        end += 1 + stream[offset];
    }
    CHECK(size.read()[0] == end && stream[end] == 77);
}

void test_known_stream() {
    Array<unsigned char> in(Bytes({'b', 'a', 'n', 'a', 'n', 'a', 0}));
    Array<unsigned> histogram(256), offsets(1), size(1), codes(3);
    Array<int> index(1);
    OK(cudppCompress(Plan(CUDPP_COMPRESS, CUDPP_UCHAR), in.data, index.data, nullptr,
                     histogram.data, offsets.data, size.data, codes.data, 7));
    CHECK(codes.read() == Words({1, 0x98AA0000, 77}) && index.read()[0] == 4);
}

void test_rand(size_t n, unsigned first, unsigned last) {
    Plan plan(CUDPP_RAND_MD5, CUDPP_UINT);
    OK(cudppRandSeed(plan, 9999));
    for (int round = 0; round < 2; round++) {
        Array<unsigned> out(n + 1);
        OK(cudppRand(plan, out.data, n));
        const Words words = out.read();
        CHECK(words[0] == first && words[n - 1] == last && words[n] == 77);
    }
}

int main() {
    for (size_t n : LENGTHS)
        if (n > 0) test_transforms(n);
    test_known_stream();
    test_rand(39, 0x1615c225, 0xb14a9644);
    test_rand(128, 0xa8828ee4, 0x9112630a);
    test_rand(1025, 0xb19519ed, 0xff02b6ce);
    test_rand(65536, 0xb19519ed, 0xacbe84af);
}
