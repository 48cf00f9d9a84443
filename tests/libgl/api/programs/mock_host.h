/* The controls of mock_host.c. */
#ifdef __cplusplus
extern "C" {
#endif

/* Sets one more of the host's error flags. */
void mock_raise(GLenum error);
/* From now on the host reports GL_CONTEXT_LOST whenever it is asked. */
void mock_lose_context(void);
/* The bits of the last barrier of each kind. */
extern GLbitfield mock_barrier, mock_barrier_by_region;
/* How many have been made and not deleted. */
extern int mock_buffers, mock_programs;

#ifdef __cplusplus
}
#endif
