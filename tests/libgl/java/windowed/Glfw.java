package windowed;

import static org.lwjgl.glfw.GLFW.*;
import static org.lwjgl.opengl.GL32.*;

import org.lwjgl.glfw.GLFWErrorCallback;
import org.lwjgl.opengl.GL;

/** Opens a window as Minecraft does, through GLX and then through EGL. Prints the renderer and a pixel of each. */
public final class Glfw {
    public static void main(String[] arguments) {
        GLFWErrorCallback.createThrow().set();
        glfwInit();
        for (int api : new int[] {GLFW_NATIVE_CONTEXT_API, GLFW_EGL_CONTEXT_API}) {
            glfwWindowHint(GLFW_CONTEXT_CREATION_API, api);
            glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
            glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 2);
            glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
            glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
            long window = glfwCreateWindow(64, 48, "glslate", 0, 0);
            glfwMakeContextCurrent(window);
            GL.createCapabilities();

            int[] pixel = new int[1];
            glClearColor(0.2f, 0.4f, 0.6f, 1);
            glClear(GL_COLOR_BUFFER_BIT);
            glReadPixels(63, 47, 1, 1, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, pixel);
            glfwSwapBuffers(window);
            System.out.printf("%s %08x%n", glGetString(GL_RENDERER), pixel[0]);
            glfwDestroyWindow(window);
        }
        glfwTerminate();
    }
}
