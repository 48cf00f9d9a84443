#version 120
#define VERTEX
#define ENTITIES
#include "/program/geometry.glsl"
