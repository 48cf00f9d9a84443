/*
 * The options of the pack. A loader shows each of them in its menu: a macro without a value is a switch,
 * and one with a list after it is a choice.
 */
#ifndef SETTINGS_GLSL
#define SETTINGS_GLSL

#define SHADOWS // Shadows cast by the sun and the moon.
#define SHADOW_SAMPLES 12 // More give softer edges. [1 6 12 24]
#define SHADOW_DISTORTION 0.85 // [0.7 0.8 0.85 0.9]
//#define COLORED_SHADOWS // Stained glass tints the light behind it.
#define SUN_STRENGTH 2.5 // [1.0 1.5 2.0 2.5 3.0 4.0]

#define WAVING_PLANTS
#define WAVE_SPEED 1.0 // [0.5 1.0 1.5 2.0]

#define WATER_REFLECTIONS
#define REFLECTION_STEPS 24 // [8 16 24 48]

#define CLOUDS 1 // None, a flat layer, or a volume. [0 1 2]
//#define LIGHT_SHAFTS

#define BLOOM
#define BLOOM_STRENGTH 0.08 // [0.02 0.04 0.08 0.16]
#define AUTO_EXPOSURE
#define TONEMAP 1 // Clip, Reinhard, or exponential. [0 1 2]
//#define VIGNETTE

const int shadowMapResolution = 2048; // [1024 2048 4096]
const float shadowDistance = 128.0; // [64.0 128.0 192.0]
const float sunPathRotation = -25.0;

#define BLOCK_PLANT 10001
#define BLOCK_LEAVES 10002
#define BLOCK_WATER 10003

#ifdef NETHER
    #undef SHADOWS
    #undef LIGHT_SHAFTS
#endif

#endif
