// Each work-item finds the median of a run of up to MOST samples, after scaling them by a polynomial
// of its own. It is written to give `swell report` something to say.

#define MOST 64
#define TERMS 112

kernel void median(global const float *samples, global const int *counts,
                   global const float *terms, global float *out) {
  size_t item = get_global_id(0), items = get_global_size(0);
  int count = min(counts[item], MOST);
  if (count < 1)
    return;

  float term[TERMS];
#pragma unroll
  for (int t = 0; t < TERMS; t++)
    term[t] = terms[item * TERMS + t];

  float sorted[MOST];
  for (int i = 0; i < count; i++) {
    float x = samples[i * items + item], y = 0;
#pragma unroll
    for (int t = 0; t < TERMS; t++)
      y = y * x + term[t];
    int at = i;
    for (; at > 0 && sorted[at - 1] > y; at--)
      sorted[at] = sorted[at - 1];
    sorted[at] = y;
  }
  out[item] = sorted[count / 2];
}
