#version 120
#define VERTEX
#include "/program/shadow.glsl"
