#version 120
#include "/program/screen.vsh"
