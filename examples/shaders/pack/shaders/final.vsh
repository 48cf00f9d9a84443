#version 430 compatibility
#include "/program/screen.vsh"
