#version 120
#define FRAGMENT
#include "/program/shadow.glsl"
