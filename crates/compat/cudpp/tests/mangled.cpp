// The hash functions with C++ linkage, as an object built with CUDPP's own header calls them.
#include "support.hpp"

struct CUDPPHashTableConfig {
    int type;
    unsigned kInputSize;
    float space_usage;
};
CUDPPResult cudppHashTable(CUDPPHandle, CUDPPHandle*, const CUDPPHashTableConfig*);
CUDPPResult cudppDestroyHashTable(CUDPPHandle, CUDPPHandle);
CUDPPResult cudppHashInsert(CUDPPHandle, const void*, const void*, size_t);
CUDPPResult cudppHashRetrieve(CUDPPHandle, const void*, void*, size_t);
CUDPPResult cudppMultivalueHashGetValuesSize(CUDPPHandle, unsigned*);
CUDPPResult cudppMultivalueHashGetAllValues(CUDPPHandle, unsigned**);

int main() {
    const CUDPPHashTableConfig multivalue = {2, 3, 1.5f};
    Array<unsigned> keys({9, 4, 9}), values({1, 2, 3}), spans(4);
    CUDPPHandle instance, table;
    unsigned size, *d_all;
    CHECK(cudppCreate(&instance) == CUDPPResult::CUDPP_SUCCESS);
    OK(cudppHashTable(instance, &table, &multivalue));
    OK(cudppHashInsert(table, keys.data, values.data, 3));
    OK(cudppHashRetrieve(table, keys.data, spans.data, 2));
    OK(cudppMultivalueHashGetValuesSize(table, &size));
    OK(cudppMultivalueHashGetAllValues(table, &d_all));
    Words all(size);
    transfer(all.data(), d_all, size * sizeof(unsigned));
    CHECK(spans.read() == Words({1, 2, 0, 1}) && all == Words({2, 1, 3}));
    OK(cudppDestroyHashTable(instance, table));
    OK(cudppDestroy(instance));
}
