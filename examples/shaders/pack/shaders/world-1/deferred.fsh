#version 120
#define NETHER
#define FRAGMENT
#include "/program/deferred.fsh"
