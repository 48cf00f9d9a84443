#version 120
#define VERTEX
#define TERRAIN
#include "/program/geometry.glsl"
