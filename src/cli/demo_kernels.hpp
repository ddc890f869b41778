#pragma once

namespace weft::cli {

// One kernel paints each picture, and `tile` samples a picture onto the sheet.
inline constexpr const char* kDemoKernels = R"(
int2 here(void) { return (int2)(get_global_id(0), get_global_id(1)); }
float2 extent(void) { return (float2)(get_global_size(0), get_global_size(1)); }
float2 place(void) { return (convert_float2(here()) + 0.5f) / extent(); }

kernel void sunset(write_only image2d_t picture) {
  float2 p = place();
  float3 color = mix((float3)(0.20f, 0.16f, 0.48f), (float3)(1.0f, 0.55f, 0.32f), smoothstep(0.0f, 0.7f, p.y));
  color = mix((float3)(1.0f, 0.93f, 0.62f), color, smoothstep(0.16f, 0.2f, distance(p, (float2)(0.33f, 0.42f))));
  if (p.y > 0.78f - 0.45f * p.x * p.x + 0.04f * sin(13.0f * p.x)) color = (float3)(0.42f, 0.17f, 0.40f);
  if (p.y > 0.82f + 0.07f * sin(5.0f * p.x + 4.0f)) color = (float3)(0.11f, 0.10f, 0.27f);
  write_imagef(picture, here(), (float4)(color, 1.0f));
}

kernel void spiral(write_only image2d_t picture) {
  float2 d = place() - (float2)(0.4f, 0.45f);
  float turn = atan2(d.y, d.x);
  float3 hue = 0.58f + 0.42f * cos(turn + (float3)(0.0f, 2.1f, 4.2f));
  float arm = smoothstep(-0.6f, 0.4f, sin(2.0f * turn - 17.0f * length(d)));
  write_imagef(picture, here(), (float4)(hue * mix(0.25f, 1.0f, arm), 1.0f));
}

kernel void twill(write_only image2d_t picture) {
  int2 thread = here() / 3, within = here() % 3;
  bool weftOnTop = (thread.x + thread.y) % 4 < 2;
  float3 weft = thread.y == 0 ? (float3)(0.93f, 0.36f, 0.30f) : (float3)(0.98f, 0.82f, 0.48f);
  float3 warp = thread.x == 0 ? (float3)(0.16f, 0.30f, 0.62f) : (float3)(0.13f, 0.62f, 0.64f);
  float shade = (weftOnTop ? within.y : within.x) == 2 ? 0.6f : 1.0f;
  write_imagef(picture, here(), (float4)(shade * (weftOnTop ? weft : warp), 1.0f));
}

// Shows `span` widths of the picture, a little turned, over a chequerboard that marks transparency.
kernel void tile(read_only image2d_t picture, sampler_t sampler, float span, write_only image2d_t sheet, int2 corner) {
  float2 d = (place() - 0.5f) * extent() / extent().x * span;
  float4 color = read_imagef(picture, sampler, 0.5f + 0.98f * d + (float2)(0.2f, -0.2f) * d.yx);
  int2 square = here() / 8;
  float backdrop = (square.x + square.y) % 2 ? 0.20f : 0.26f;
  write_imagef(sheet, corner + here(), (float4)(color.xyz + (1.0f - color.w) * backdrop, 1.0f));
}
)";

}  // namespace weft::cli
