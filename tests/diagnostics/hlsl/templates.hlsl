// flags: -T ps_6_0 -spirv
template <typename T, int N = 2> struct Box { T items[N]; };
template <typename T> T sum(T a, T b) { return a + b; }
template <typename T> float first(T v) { return v.missing; } // error: has no member 'missing'
template <> struct Plain<int> {}; // error: 'Plain' is not a struct template
template <> float sum<float>(float a) { return a; } // error: matches no template
template <typename T> static const T sum<T[2]> = 0; // error: 'sum' is not a variable template
struct Flags { float a : 3; }; // error: a bit-field must be an integer
struct Wide { uint a : 33; }; // error: must be 1 to 32 bits wide
struct Number { void operator+=(Number other) {} }; // error: cannot be overloaded
enum class Side { Left };
using namespace dx; // error: shader execution reordering
_Static_assert(sizeof(Box<float>) == 4, "two floats"); // error: static assertion failed: two floats

float4 main(float4 v : V) : SV_Target
{
    Box plain; // error: the template 'Box' needs arguments
    Box<1> number; // error: needs a type for its parameter 'T'
    Box<float, 1, 2> many; // error: too many template arguments
    int side = Side::Left; // error: cannot convert from 'Side' to 'int'
    sum(v, v.x); // error: no matching function
    return first(v);
}
