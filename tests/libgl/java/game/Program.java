package game;

import static org.lwjgl.opengl.GL33.*;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.IntConsumer;
import org.joml.Matrix4f;
import org.joml.Vector3f;

/** A program from files in shaders/. */
final class Program {
    final int name = glCreateProgram();

    Program(IntConsumer beforeLink, String... files) throws IOException {
        for (String file : files) {
            int shader = glCreateShader(file.endsWith(".vert") ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
            try (InputStream source = Program.class.getResourceAsStream("shaders/" + file)) {
                glShaderSource(shader, new String(source.readAllBytes(), StandardCharsets.UTF_8));
            }
            glCompileShader(shader);
            if (glGetShaderi(shader, GL_COMPILE_STATUS) == GL_FALSE) {
                throw new IllegalStateException(file + ": " + glGetShaderInfoLog(shader));
            }
            glAttachShader(name, shader);
            glDeleteShader(shader);
        }
        beforeLink.accept(name);
        glLinkProgram(name);
        if (glGetProgrami(name, GL_LINK_STATUS) == GL_FALSE) {
            throw new IllegalStateException(files[0] + ": " + glGetProgramInfoLog(name));
        }
    }

    Program(String... files) throws IOException {
        this(program -> {}, files);
    }

    Program use() {
        glUseProgram(name);
        return this;
    }

    Program set(String uniform, Matrix4f value) {
        glUniformMatrix4fv(location(uniform), false, value.get(new float[16]));
        return this;
    }

    Program set(String uniform, Vector3f value) {
        glUniform3f(location(uniform), value.x, value.y, value.z);
        return this;
    }

    Program texture(String uniform, int unit, int target, int texture) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glBindTexture(target, texture);
        glUniform1i(location(uniform), unit);
        return this;
    }

    private int location(String uniform) {
        int location = glGetUniformLocation(name, uniform);
        if (location < 0) {
            throw new IllegalStateException("no active uniform " + uniform);
        }
        return location;
    }
}
