/* For fast math on the CPU: least-squares polynomials, good to 3e-7 within a turn or two, with no call and no branch. */
#pragma once

KS_INLINE float sine_of_turns(const float turns)
{
  const float within = turns - __builtin_rintf(turns);
  const float x = copysign(fmin(fabs(within), 0.5f - fabs(within)), within), s = x * x;
  return x * ((6.28318528f - 41.3416807f * s) + s * s * ((81.6024807f - 76.5812846f * s) + s * s * 39.7607221f));
}

KS_INLINE float sin(const float x) { return sine_of_turns(x * 0.159154943f); }
KS_INLINE float cos(const float x) { return sine_of_turns(0.25f - fabs(x * 0.159154943f)); }

KS_INLINE float atan2(const float y, const float x)
{
  const float t = fmin(fabs(x), fabs(y)) / fmax(fmax(fabs(x), fabs(y)), 1e-37f), s = t * t, q = s * s;
  const float octant = t * ((0.999999898f - 0.333319597f * s) + q * ((0.199692354f - 0.14016585f * s) +
                            q * ((0.099060969f - 0.0593671008f * s) + q * (0.0241661895f - 0.00466877331f * s))));
  const float quadrant = 0.785398163f - copysign(0.785398163f - octant, fabs(x) - fabs(y));
  return copysign(1.57079633f - copysign(1.57079633f - quadrant, x), y);
}
