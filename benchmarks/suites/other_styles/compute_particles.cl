// An array of structs, of which some fields are written.
typedef struct {
  float x, y, z, vx, vy, vz, mass;
  int age;
} Particle;

kernel void run(global const Particle* in, float dt, global Particle* out) {
  Particle p = in[get_global_id(0)];
  p.vy -= 9.8f * dt;
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
  if (p.y < 0.0f) {
    p.y = -p.y;
    p.vy *= -0.5f;
  }
  out[get_global_id(0)] = p;
}
