// A short inner loop over features, and a running minimum.
kernel void run(global const float* points, constant float* centres, int features, int clusters, global int* out) {
  int i = get_global_id(0), best = 0;
  float least = INFINITY;
  for (int c = 0; c < clusters; c++) {
    float distance = 0.0f;
    for (int f = 0; f < features; f++) {
      float d = points[i * features + f] - centres[c * features + f];
      distance += d * d;
    }
    if (distance < least) {
      least = distance;
      best = c;
    }
  }
  out[i] = best;
}
