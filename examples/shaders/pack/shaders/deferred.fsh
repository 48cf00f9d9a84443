#version 120
#define FRAGMENT
#include "/program/deferred.fsh"
