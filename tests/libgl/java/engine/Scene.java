package engine;

import static common.Screen.HEIGHT;
import static common.Screen.WIDTH;

import com.jme3.asset.AssetManager;
import com.jme3.asset.DesktopAssetManager;
import com.jme3.light.AmbientLight;
import com.jme3.light.DirectionalLight;
import com.jme3.light.PointLight;
import com.jme3.material.Material;
import com.jme3.math.ColorRGBA;
import com.jme3.math.Vector3f;
import com.jme3.renderer.Camera;
import com.jme3.renderer.RenderManager;
import com.jme3.renderer.ViewPort;
import com.jme3.renderer.lwjgl.LwjglGL;
import com.jme3.renderer.lwjgl.LwjglGLExt;
import com.jme3.renderer.lwjgl.LwjglGLFboGL3;
import com.jme3.renderer.opengl.GLRenderer;
import com.jme3.renderer.queue.RenderQueue.ShadowMode;
import com.jme3.scene.Geometry;
import com.jme3.scene.Mesh;
import com.jme3.scene.Node;
import com.jme3.scene.shape.Box;
import com.jme3.scene.shape.Sphere;
import com.jme3.scene.shape.Torus;
import com.jme3.shadow.DirectionalLightShadowRenderer;
import com.jme3.shadow.EdgeFilteringMode;
import com.jme3.system.NanoTimer;
import common.Screen;
import java.io.IOException;

/** jMonkeyEngine's renderer, materials and shadows, unmodified, on a context with no window. */
public final class Scene {
    private static final int FRAMES = 2;

    private final AssetManager assets = new DesktopAssetManager(true);
    private final Node root = new Node();

    public static void main(String[] arguments) throws IOException {
        new Scene().show(new Screen(arguments));
    }

    private void show(Screen screen) throws IOException {
        GLRenderer renderer = new GLRenderer(new LwjglGL(), new LwjglGLExt(), new LwjglGLFboGL3());
        renderer.initialize();
        RenderManager manager = new RenderManager(renderer);
        manager.setTimer(new NanoTimer());

        Camera camera = new Camera(WIDTH, HEIGHT);
        camera.setFrustumPerspective(40, (float) WIDTH / HEIGHT, 1, 40);
        ViewPort view = manager.createMainView("main", camera);
        view.setClearFlags(true, true, true);
        view.setBackgroundColor(new ColorRGBA(0.15f, 0.2f, 0.3f, 1));
        view.attachScene(root);

        DirectionalLight sun = new DirectionalLight(new Vector3f(-1, -1.2f, 0.4f), ColorRGBA.White.mult(0.9f));
        root.addLight(sun);
        root.addLight(new AmbientLight(ColorRGBA.White.mult(0.2f)));
        root.addLight(new PointLight(new Vector3f(-3, 2, 3), ColorRGBA.Orange, 7));
        DirectionalLightShadowRenderer shadows = new DirectionalLightShadowRenderer(assets, 512, 3);
        shadows.setLight(sun);
        shadows.setEdgeFilteringMode(EdgeFilteringMode.PCF4);
        view.addProcessor(shadows);

        add(new Box(7, 0.1f, 7), phong(ColorRGBA.LightGray), 0, -0.1f, 0).setShadowMode(ShadowMode.Receive);
        add(new Box(0.8f, 1.2f, 0.8f), phong(ColorRGBA.Green), -2.5f, 1.2f, -1).rotate(0, 0.5f, 0);
        add(new Torus(40, 20, 0.35f, 1), phong(ColorRGBA.Red), 0, 1.4f, 1.2f).rotate(0.4f, 0.6f, 0);
        add(new Sphere(32, 32, 1.1f), physical(new ColorRGBA(0.2f, 0.4f, 1, 1)), 2.8f, 1.1f, -0.5f);

        for (int frame = 0; frame < FRAMES; frame++) {
            camera.setLocation(new Vector3f(2 - 8 * frame, 5, 9));
            camera.lookAt(new Vector3f(0, 0.8f, 0), Vector3f.UNIT_Y);
            root.updateLogicalState(0);
            root.updateGeometricState();
            manager.render(0, true);
            renderer.postFrame();
            screen.present();
        }
    }

    private Geometry add(Mesh mesh, Material material, float x, float y, float z) {
        Geometry geometry = new Geometry(mesh.getClass().getSimpleName(), mesh);
        geometry.setMaterial(material);
        geometry.setLocalTranslation(x, y, z);
        geometry.setShadowMode(ShadowMode.CastAndReceive);
        root.attachChild(geometry);
        return geometry;
    }

    private Material phong(ColorRGBA colour) {
        Material material = new Material(assets, "Common/MatDefs/Light/Lighting.j3md");
        material.setBoolean("UseMaterialColors", true);
        material.setColor("Ambient", colour);
        material.setColor("Diffuse", colour);
        material.setColor("Specular", ColorRGBA.Gray);
        material.setFloat("Shininess", 32);
        return material;
    }

    private Material physical(ColorRGBA colour) {
        Material material = new Material(assets, "Common/MatDefs/Light/PBRLighting.j3md");
        material.setColor("BaseColor", colour);
        material.setFloat("Metallic", 0.2f);
        material.setFloat("Roughness", 0.4f);
        return material;
    }
}
