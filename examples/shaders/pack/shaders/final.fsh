#version 430 compatibility
#define FRAGMENT
#include "/program/final.fsh"
