#version 120
#define NETHER
#define FRAGMENT
#define TERRAIN
#include "/program/geometry.glsl"
