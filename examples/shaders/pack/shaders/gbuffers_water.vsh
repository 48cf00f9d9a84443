#version 120
#define VERTEX
#define TRANSLUCENT
#include "/program/geometry.glsl"
