#version 120
#define NETHER
#define VERTEX
#define TERRAIN
#include "/program/geometry.glsl"
