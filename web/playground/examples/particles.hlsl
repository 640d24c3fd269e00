// A compute shader has no picture. See its reflection, or try another target.

struct Particle
{
    float3 position;
    float  age;
    float3 velocity;
    uint   bounces;
};

RWStructuredBuffer<Particle> particles;

cbuffer Step
{
    float3 gravity;
    float  seconds;
    uint   count;
};

[numthreads(64, 1, 1)]
void main(uint id : SV_DispatchThreadID)
{
    if (id >= count)
        return;
    Particle p = particles[id];
    p.velocity += gravity * seconds;
    p.position += p.velocity * seconds;
    p.age += seconds;
    if (p.position.y < 0) {
        p.position.y = -p.position.y;
        p.velocity.y *= -0.8;
        p.bounces++;
    }
    particles[id] = p;
}
