// Has the outward marks of an Android build of the libGL, for testing the packer.

// The note that the NDK's start-up code adds: sizes, type, name and API level.
__asm__(".pushsection .note.android.ident, \"a\", %note\n"
        ".balign 4\n"
        ".long 8, 4, 1\n"
        ".asciz \"Android\"\n"
        ".long 26\n"
        ".popsection");

void eglGetProcAddress(void) {}
void glXGetProcAddress(void) {}
void glXGetProcAddressARB(void) {}
void glClear(void) {}
