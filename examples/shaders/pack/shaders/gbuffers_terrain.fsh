#version 120
#define FRAGMENT
#define TERRAIN
#include "/program/geometry.glsl"
