#include "inspect/replay/element.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *name;
    size_t size;
    bool is_signed;
    int exponent_bits, digits; // 0 for an integer
    const char *other_names;   // with commas between
} ElementInfo;

static const ElementInfo infos[ELEMENT_COUNT] = {
    [ELEMENT_UNKNOWN] = {"bytes", 1, .other_names = ""},
    [ELEMENT_I8] = {"s8", 1, true, .other_names = "i8,int8,int8_t,char,signed char,char2,char4"},
    [ELEMENT_U8] = {"u8", 1, .other_names = "uint8,uint8_t,unsigned char,bool,uchar2,uchar3,uchar4"},
    [ELEMENT_I16] = {"s16", 2, true, .other_names = "i16,int16,int16_t,short,short2,short4"},
    [ELEMENT_U16] = {"u16", 2, .other_names = "uint16,uint16_t,unsigned short,ushort2,ushort4"},
    [ELEMENT_I32] = {"s32", 4, true, .other_names = "i32,int32,int32_t,int,int2,int3,int4"},
    [ELEMENT_U32] = {"u32", 4, .other_names = "uint32,uint32_t,unsigned,unsigned int,uint2,uint3,uint4"},
    [ELEMENT_I64] = {"s64", 8, true, .other_names = "i64,int64,int64_t,long,long long,longlong2"},
    [ELEMENT_U64] = {"u64", 8,
                     .other_names = "uint64,uint64_t,size_t,unsigned long,unsigned long long,ulonglong2"},
    [ELEMENT_E4M3] = {"e4m3", 1, true, 4, 3,
                      "e4m3x2,__nv_fp8_e4m3,__nv_fp8x2_e4m3,__nv_fp8x4_e4m3,float_e4m3_t,Float8_e4m3fn"},
    [ELEMENT_E5M2] = {"e5m2", 1, true, 5, 3,
                      "e5m2x2,__nv_fp8_e5m2,__nv_fp8x2_e5m2,__nv_fp8x4_e5m2,float_e5m2_t,Float8_e5m2"},
    [ELEMENT_F16] = {"f16", 2, true, 5, 5,
                     "f16x2,fp16,float16,half,half2,__half,__half2,half_t,Half,_Float16"},
    [ELEMENT_BF16] = {"bf16", 2, true, 8, 4,
                      "bf16x2,bfloat16,__nv_bfloat16,__nv_bfloat162,bfloat16_t,BFloat16"},
    [ELEMENT_F32] = {"f32", 4, true, 8, 9,
                     "f32x2,tf32,fp32,float32,float,float2,float3,float4,complex<float>"},
    [ELEMENT_F64] = {"f64", 8, true, 11, 17,
                     "fp64,float64,double,double2,double3,double4,double4_16a,double4_32a,complex<double>"},
};

const char *element_name(ElementType type)
{
    return infos[type].name;
}

size_t element_size(ElementType type)
{
    return infos[type].size;
}

bool element_is_float(ElementType type)
{
    return infos[type].exponent_bits;
}

static int64_t signed_value(ElementType type, uint64_t bits)
{
    const uint64_t sign = 1ULL << (8 * infos[type].size - 1);
    return (int64_t)((bits ^ sign) - sign);
}

static double small_float_value(ElementType type, uint64_t bits)
{
    const int exponent_bits = infos[type].exponent_bits;
    const int fraction_bits = (int)(8 * infos[type].size) - 1 - exponent_bits;
    const int top = (1 << exponent_bits) - 1;
    const int one = 1 << fraction_bits;
    const int exponent = (int)(bits >> fraction_bits) & top;
    const int fraction = (int)bits & (one - 1);
    const double sign = bits >> (exponent_bits + fraction_bits) ? -1 : 1;
    // E4M3 has no infinity, and only one NaN of each sign.
    if (exponent == top && (type != ELEMENT_E4M3 || fraction == one - 1))
        return fraction ? NAN : sign * INFINITY;
    if (!exponent)
        return sign * ldexp(fraction, 1 - top / 2 - fraction_bits);
    return sign * ldexp(one + fraction, exponent - top / 2 - fraction_bits);
}

double element_value(ElementType type, uint64_t bits)
{
    if (type == ELEMENT_F32) {
        float value = 0;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    if (type == ELEMENT_F64) {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (element_is_float(type))
        return small_float_value(type, bits);
    return infos[type].is_signed ? (double)signed_value(type, bits) : (double)bits;
}

uint64_t element_nudged(ElementType type, uint64_t bits)
{
    const uint64_t nudged = bits ^ 1ULL << (8 * infos[type].size - 2 - (size_t)infos[type].exponent_bits);
    const double value = element_value(type, bits);
    return value != 0 && isfinite(value) && isfinite(element_value(type, nudged)) ? nudged : bits;
}

const char *element_text(ElementType type, uint64_t bits)
{
    if (type == ELEMENT_UNKNOWN)
        return str_format("0x%02" PRIx64, bits);
    if (element_is_float(type))
        return str_format("%.*g", infos[type].digits, element_value(type, bits));
    if (infos[type].is_signed)
        return str_format("%" PRId64, signed_value(type, bits));
    return str_format("%" PRIu64, bits);
}

ElementType element_named(const char *name)
{
    const StrList namespaces = LIST("c10::", "at::", "cutlass::", "cute::", "thrust::", "cuda::", "std::");
    EACH (prefix, namespaces)
        name = str_or(str_after(name, *prefix), name);
    for (ElementType type = 0; type < ELEMENT_COUNT; type++)
        if (str_equal(name, infos[type].name) || list_has(list_split(infos[type].other_names, ","), name))
            return type;
    return ELEMENT_UNKNOWN;
}

ElementType element_of_tensor_map(int type)
{
    static const ElementType types[] = {ELEMENT_U8,  ELEMENT_U16, ELEMENT_U32, ELEMENT_I32, ELEMENT_U64,
                                        ELEMENT_I64, ELEMENT_F16, ELEMENT_F32, ELEMENT_F64, ELEMENT_BF16,
                                        ELEMENT_F32, ELEMENT_F32, ELEMENT_F32};
    return type >= 0 && (size_t)type < COUNT(types) ? types[type] : ELEMENT_UNKNOWN;
}
