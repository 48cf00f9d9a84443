#version 430 compatibility
#define NETHER
#define FRAGMENT
#include "/program/final.fsh"
