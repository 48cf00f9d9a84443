#version 120
#define FRAGMENT
#define TRANSLUCENT
#include "/program/geometry.glsl"
