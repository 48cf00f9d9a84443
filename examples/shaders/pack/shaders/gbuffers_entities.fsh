#version 120
#define FRAGMENT
#define ENTITIES
#include "/program/geometry.glsl"
