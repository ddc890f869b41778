// Particles among attractors, by functions that take structs in any memory.
typedef struct {
  float position[3], mass, velocity[3], drag;
} Body;

void attract(Body* body, const Body* other) {
  float toward[3], squared = 0.5f;
  for (int d = 0; d < 3; d++) {
    toward[d] = other->position[d] - body->position[d];
    squared += toward[d] * toward[d];
  }
  for (int d = 0; d < 3; d++) body->velocity[d] += toward[d] * (0.01f * other->mass / squared);
}

void drift(Body* body) {
  for (int d = 0; d < 3; d++) body->position[d] += 0.01f * (body->velocity[d] *= 1 - 0.1f * body->drag);
}

kernel void run(global const Body* in, global const Body* attractors, global Body* out) {
  local Body near[8];
  if (get_local_id(0) < 8) near[get_local_id(0)] = attractors[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  Body body = in[get_global_id(0)];
  for (int step = 0; step < 8; step++) {
    for (int i = 0; i < 16; i++) attract(&body, i < 8 ? (const Body*)&near[i] : &attractors[i]);
    drift(&body);
  }
  out[get_global_id(0)] = body;
}
